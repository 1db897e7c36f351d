import { randomUUID } from "node:crypto";
import { defineResource, type LogFields, type Logger, type Resource, typed } from "@kubeloom/api";
import { Namespace } from "@kubeloom/api/core";
import { connect, type ConnectOptions } from "@kubeloom/client";
import { type ControlPlaneAccess, eventually, startFaultProxy } from "@kubeloom/testing";
import { inject, type TestContext } from "vitest";
import { createOperator, type OperatorOptions } from "./index.ts";

/** A kind that only one test file, or one test, uses. */
export const newKind = ({ hasStatus = true } = {}): Resource =>
  defineResource({
    apiVersion: `x${randomUUID()}.example.com/v1`,
    kind: "Thing",
    plural: "things",
    scope: "Namespaced",
    hasStatus,
    schema: typed(),
  });

function recordingLogger(lines: LogFields[], bound: LogFields = {}): Logger {
  const at = (level: string) => (fields: LogFields, msg: string) =>
    void lines.push({ level, msg, ...bound, ...fields });
  const child = (fields: LogFields) => recordingLogger(lines, { ...bound, ...fields });
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error"), child };
}

interface ReplicaOptions extends Partial<OperatorOptions> {
  readonly access?: ControlPlaneAccess;
  readonly connection?: ConnectOptions | ((proxy: ControlPlaneAccess) => Promise<ConnectOptions>);
}

/** A namespace of one test's own, direct access to it, and a way to run operators that watch it through proxies. */
export async function sandbox({ onTestFinished }: TestContext, kind: Resource, plane = inject("plane")) {
  const admin = await connect(plane);
  onTestFinished(() => admin.close());
  const namespace = `test-${randomUUID()}`;
  await admin.create(Namespace, { metadata: { name: namespace } });

  async function replica({ access = plane, connection, ...options }: ReplicaOptions = {}) {
    const proxy = await startFaultProxy(access);
    const connectOptions = typeof connection === "function" ? await connection(proxy) : connection;
    const client = await connect({ kubeconfig: proxy.kubeconfig, ...connectOptions });
    const logs: LogFields[] = [];
    const operator = createOperator({ name: "test", client, logger: recordingLogger(logs), ...options });
    const cache = operator.cache(kind, { namespace });
    const changes: string[] = [];
    cache.subscribe(({ type, object }) => changes.push(`${type} ${object.metadata.name}`));
    const abort = new AbortController();
    const running = operator.run({ signal: abort.signal });
    const stop = () => (abort.abort(), running);
    onTestFinished(async () => {
      proxy.heal();
      await stop();
      client.close();
      await proxy.stop();
    });
    async function http(path: string) {
      const response = await fetch((await eventually(() => operator.httpUrl ?? false)) + path);
      return { status: response.status, body: await response.text() };
    }
    return { operator, cache, changes, client, proxy, logs, stop, http };
  }

  return {
    admin,
    namespace,
    replica,
    put: (name: string, fields: object = {}, metadata: object = {}) =>
      admin.apply(kind, { metadata: { namespace, name, ...metadata }, ...fields }),
    get: (name: string) => admin.get(kind, { namespace, name }),
    remove: (name: string) => admin.delete(kind, { namespace, name }),
  };
}
