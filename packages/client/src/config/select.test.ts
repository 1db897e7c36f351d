import { execFile } from "node:child_process";
import path from "node:path";
import { inspect, promisify } from "node:util";
import { createUser, findBinaries, startFaultProxy } from "@kubeloom/testing";
import { KubeConfig } from "@kubernetes/client-node";
import { afterAll, describe, expect, inject, test } from "vitest";
import { connect, isKubeconfigError } from "../index.ts";
import { configFor, folderWith, kubeconfigFor, whoAmI } from "../testing.ts";
import { versionProblem } from "./client-node.ts";
import { select } from "./select.ts";

const plane = inject("plane");
const { kubectl } = await findBinaries();
const alice = await createUser(plane, { rules: [] });
/** Another address and another identity. */
const other = await startFaultProxy(alice, { passthrough: true });
afterAll(() => other.stop());

const admin = configFor(plane);
const plugin = {
  "bin/plugin": `#!/bin/sh\necho '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"${alice.token}"}}'`,
};
const exec = {
  apiVersion: "client.authentication.k8s.io/v1",
  command: "./bin/plugin",
  interactiveMode: "Never",
};
const withUser = (user) => configFor(plane, { user });
const withCluster = (cluster) => configFor(plane, { cluster });

function envFor(files, listed = ["a", "b"]) {
  const folder = folderWith(plane, files);
  return { HOME: folder, KUBECONFIG: listed.map((name) => path.join(folder, name)).join(path.delimiter) };
}

async function ask(env, ...args) {
  return JSON.parse((await promisify(execFile)(kubectl, [...args, "-o", "json"], { env })).stdout);
}

describe.skipIf(!kubectl)("beside kubectl", () => {
  test.for([
    { when: "two files set the current context", a: configFor(other, { name: "first" }), b: admin },
    { when: "two files use the same names", a: configFor(other), b: admin },
    {
      when: "the parts are in different files",
      a: { "current-context": "admin", users: configFor(other).users },
      b: admin,
    },
    { when: "a listed file is missing", b: admin },
    { when: "a listed file is empty", a: "", b: admin },
    { when: "only the home config exists", listed: [], ".kube/config": configFor(other) },
    { when: "KUBECONFIG and the home config exist", a: admin, ".kube/config": configFor(other) },
    {
      when: "an unused entry is incomplete",
      a: { clusters: [{ name: "x", cluster: {} }], contexts: [{ name: "x" }] },
      b: admin,
    },
    { when: "the context has a namespace", a: configFor(plane, { context: { namespace: "team" } }) },
    {
      when: "paths are relative to a file in another folder",
      listed: ["a", "sub/b"],
      a: { "current-context": "admin" },
      "sub/b": configFor(plane, {
        cluster: { "certificate-authority-data": undefined, "certificate-authority": "ca.crt" },
        user: { tokenFile: "token" },
      }),
      "sub/ca.crt": plane.ca,
      "sub/token": `${alice.token}\n`,
    },
    {
      when: "a token and a token file are set",
      a: withUser({ token: plane.token, tokenFile: "token" }),
      token: alice.token,
    },
    { when: "an exec plugin has a relative path", a: withUser({ exec }), ...plugin },
    { when: "a token is set beside an exec plugin", a: withUser({ exec, token: plane.token }), ...plugin },
    {
      when: "the user impersonates another",
      a: withUser({
        token: plane.token,
        as: "zoë",
        "as-uid": "7",
        "as-groups": ["a,b", "c"],
        "as-user-extra": { "example.com/scopes": ["x", "y"] },
      }),
    },
    { when: "the server's name is given", a: withCluster({ "tls-server-name": "kubernetes.default" }) },
    {
      when: "the YAML has anchors and an old boolean",
      a: `current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: "${plane.server}/", insecure-skip-tls-verify: yes}}]
users:
- {name: base, user: &base {token: ${plane.token}}}
- {name: u, user: {<<: *base, as: bob}}`,
    },
  ])("the cluster and the identity are the same when $when", async ({ when: _, listed, ...files }) => {
    const env = envFor(files, listed);
    const [{ status }, view] = await Promise.all([
      ask(env, "auth", "whoami"),
      ask(env, "config", "view", "--minify"),
    ]);
    using client = await connect({ env });
    expect(await whoAmI(client)).toEqual(status.userInfo);
    expect(client.server).toBe(view.clusters[0].cluster.server.replace(/\/$/, ""));
    expect(client.namespace).toBe(view.contexts[0].context.namespace ?? "default");
  });

  test.for([
    { problem: "two clusters named", a: { ...admin, clusters: [...admin.clusters, ...admin.clusters] } },
    {
      problem: "insecure-skip-tls-verify are both set",
      a: withCluster({ "insecure-skip-tls-verify": true }),
    },
    { problem: "a token and a username", a: withUser({ token: plane.token, username: "a", password: "b" }) },
    { problem: 'need "as"', a: withUser({ token: plane.token, "as-groups": ["a"] }) },
    { problem: "as-groups must be a list", a: withUser({ token: plane.token, as: "a", "as-groups": "a" }) },
    { problem: "Host: wrong.test", a: withCluster({ "tls-server-name": "wrong.test" }) },
    { problem: "self-signed certificate", a: withCluster({ "certificate-authority-data": undefined }) },
  ])("both refuse a config with: $problem", async ({ problem, ...files }) => {
    const env = envFor(files);
    await expect(ask(env, "auth", "whoami")).rejects.toMatchObject({ code: 1 });
    await expect(connect({ env }).then(whoAmI)).rejects.toThrow(problem);
  });
});

test("with no config, the error lists the places looked in", async () => {
  const env = envFor({});
  const error = await connect({ env }).catch((thrown) => thrown);
  expect(isKubeconfigError(error) && error.reason).toBe("NotFound");
  for (const place of [...env.KUBECONFIG.split(path.delimiter), "serviceaccount/token"]) {
    expect(error.message).toContain(place);
  }
  await expect(connect({ env: { HOME: env.HOME } })).rejects.toThrow(path.join(env.HOME, ".kube", "config"));
  await expect(connect({ kubeconfig: plane.kubeconfig, context: "nope" })).rejects.toThrow(
    'no context "nope"',
  );
});

test("a broken file is named, with its line but none of its text", async () => {
  const env = envFor({ a: "users:\n- name: a\n  user: {token: hunter2, as: *hunter2}" });
  const error = await connect({ env }).catch((thrown) => thrown);
  expect(error.message).toMatch(/\/a: it is not valid YAML \(line 3\)/);
  expect(inspect(error)).not.toContain("hunter2");
});

test("a context with no user keeps the cluster's certificate authority", async () => {
  using client = await connect({ kubeconfig: kubeconfigFor(plane, { context: { user: undefined } }) });
  await expect(whoAmI(client)).rejects.toThrow('User "system:anonymous"');
});

test("in a pod, the service account is used unless a kubeconfig has a current context", async () => {
  const account = folderWith(plane, { token: alice.token, "ca.crt": plane.ca, namespace: "team\n" });
  const env = { HOME: account, KUBERNETES_SERVICE_HOST: "::1", KUBERNETES_SERVICE_PORT: "6443" };
  expect(await select({ env }, account)).toMatchObject({
    cluster: { server: "https://[::1]:6443", caFile: path.join(account, "ca.crt") },
    user: { tokenFile: path.join(account, "token") },
    namespace: "team",
  });
  expect(await select({ env: { ...env, KUBECONFIG: plane.kubeconfig } }, account)).toMatchObject({
    cluster: { server: plane.server },
    namespace: "team",
  });
  await expect(select({ env, context: "prod" }, account)).rejects.toThrow('no context "prod"');
  await expect(select({ env, kubeconfig: path.join(account, "typo") }, account)).rejects.toThrow("typo");
});

test("a KubeConfig that is switched later does not move a client", async () => {
  const kubeconfig = new KubeConfig();
  kubeconfig.loadFromString(JSON.stringify(admin));
  using first = await connect({ kubeconfig });
  kubeconfig.loadFromString(JSON.stringify(configFor(other)));
  using second = await connect({ kubeconfig });
  expect([first.server, (await whoAmI(first)).username]).toEqual([plane.server, "admin"]);
  expect([second.server, (await whoAmI(second)).username]).toEqual([other.server, alice.name]);
});

test("a KubeConfig's own authenticators and its in-cluster token file are used", async () => {
  const kubeconfig = new KubeConfig();
  kubeconfig.addAuthenticator({
    isAuthProvider: (user) => user.authProvider?.name === "vault",
    applyAuthentication: async (_, options) => void (options.headers.Authorization = `Bearer ${alice.token}`),
  });
  const tokenFile = path.join(folderWith(plane, { token: `${alice.token}\n` }), "token");
  for (const provider of [{ name: "vault" }, { name: "tokenFile", config: { tokenFile } }]) {
    kubeconfig.loadFromString(JSON.stringify(withUser({ "auth-provider": provider })));
    using client = await connect({ kubeconfig });
    expect((await whoAmI(client)).username).toBe(alice.name);
  }
});

test("client-node 2 on an older Node is met with what to install", () => {
  expect(versionProblem("2.0.2", "20.20.2")).toContain("install @kubernetes/client-node@1");
  expect(versionProblem("2.0.2", "22.9.0")).toContain("Node 22.19");
  expect([versionProblem("1.4.0", "20.19.0"), versionProblem("2.0.2", "24.0.0")]).toEqual([
    undefined,
    undefined,
  ]);
});
