import type { Client, LogFields, Logger } from "@kubeloom/api";
import { connect } from "@kubeloom/client";
import { createOperator, type Operator } from "@kubeloom/runtime";
import { type ControlPlaneAccess, startFaultProxy } from "@kubeloom/testing";

/** For tests: runs an operator, and notes the key of every scheduling pass in `passes`. */
export function runObserved(client: Client, addControllers: (operator: Operator) => void) {
  const passes: unknown[] = [];
  const ignore = () => {};
  const loggerWith = (context: LogFields): Logger => ({
    debug(_, message) {
      if (message === "scheduled") passes.push(context.key);
    },
    info: ignore,
    warn: ignore,
    error: ignore,
    child: (fields) => loggerWith({ ...context, ...fields }),
  });
  const operator = createOperator({ name: "test", client, logger: loggerWith({}) });
  addControllers(operator);
  const stopping = new AbortController();
  const running = operator.run({ signal: stopping.signal });
  return { operator, passes, stop: () => (stopping.abort(), running) };
}

/** For tests: a client with this access, behind a fault proxy. Deletions go direct: the proxy garbles their bodies. */
export async function connectThroughProxy(access: ControlPlaneAccess) {
  const proxy = await startFaultProxy(access);
  const direct = await connect({ kubeconfig: access.kubeconfig });
  const proxied = await connect({ kubeconfig: proxy.kubeconfig });
  const client: Client = { ...proxied, delete: (...args) => direct.delete(...args) };
  return { proxy, client };
}
