import type { Client, LogFields, Logger } from "@kubeloom/api";
import { createOperator, type Operator } from "@kubeloom/runtime";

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
