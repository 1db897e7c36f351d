import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { inspect } from "node:util";
import { ConfigMap, Namespace } from "@kubeloom/api/core";
import { createUser, startControlPlane, startFaultProxy } from "@kubeloom/testing";
import { generate } from "selfsigned";
import { expect, inject, test } from "vitest";
import { connect } from "../index.ts";
import { folderWith, kubeconfigFor, newNamespace, openWatch, whoAmI } from "../testing.ts";
import { CredentialCache } from "./credential-cache.ts";

const plane = inject("plane");
const alice = await createUser(plane, { rules: [] });
const apiVersion = "client.authentication.k8s.io/v1";
const exec = { apiVersion, command: "./plugin", interactiveMode: "Never" };
const credential = (status) => JSON.stringify({ apiVersion, kind: "ExecCredential", status });

/** A kubeconfig whose plugin prints the file `reply`, and adds a line to `runs`. */
function withPlugin(access, status, settings = {}) {
  const plugin = '#!/bin/sh\ncd "$(dirname "$0")"\necho "$KUBERNETES_EXEC_INFO" >> runs\ncat reply';
  const kubeconfig = kubeconfigFor(
    access,
    { user: { exec: { ...exec, ...settings } } },
    { plugin, reply: credential(status) },
  );
  const beside = (name) => path.join(path.dirname(kubeconfig), name);
  return {
    kubeconfig,
    issue: (next) => writeFileSync(beside("reply"), credential(next)),
    runs: () =>
      readFileSync(beside("runs"), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}

const revoke = (proxy, token) =>
  proxy.respond({ status: 401, when: ({ headers }) => headers.authorization === `Bearer ${token}` });
const names = async (client, count) =>
  new Set(await Promise.all(Array.from({ length: count }, async () => (await whoAmI(client)).username)));

test("an exec plugin runs once for all waiting requests, at first and when its token is revoked", async () => {
  await using proxy = await startFaultProxy(plane);
  const plugin = withPlugin(proxy, { token: plane.token });
  using client = await connect(plugin);
  expect([await names(client, 20), plugin.runs().length]).toEqual([new Set(["admin"]), 1]);

  plugin.issue({ token: alice.token });
  revoke(proxy, plane.token);
  expect([await names(client, 20), plugin.runs().length]).toEqual([new Set([alice.name]), 2]);
  expect(proxy.requests).toHaveLength(60);
});

test("an exec plugin is told about the cluster if it asks, and runs again once its token has expired", async () => {
  const plugin = withPlugin(
    plane,
    { token: plane.token, expirationTimestamp: "2020-01-01T00:00:00Z" },
    { provideClusterInfo: true },
  );
  using client = await connect(plugin);
  await whoAmI(client);
  plugin.issue({ token: alice.token });
  expect((await whoAmI(client)).username).toBe(alice.name);
  expect(plugin.runs()[0]).toMatchObject({
    apiVersion,
    spec: {
      interactive: false,
      cluster: { server: plane.server, "certificate-authority-data": btoa(plane.ca) },
    },
  });
});

test("a token that is still refused after a refresh fails the call, with no loop", async () => {
  const plugin = withPlugin(plane, { token: "wrong" });
  using client = await connect(plugin);
  await expect(whoAmI(client)).rejects.toMatchObject({ reason: "Unauthorized", code: 401 });
  expect([plugin.runs().length, client.stats().requests]).toEqual([2, 1]);
});

test("a rotated token file is read on a 401, while open watches carry on and new ones open", async () => {
  await using proxy = await startFaultProxy(plane);
  const next = await createUser(plane, {
    rules: [{ apiGroups: [""], resources: ["configmaps"], verbs: ["*"] }],
  });
  const kubeconfig = kubeconfigFor(proxy, { user: { tokenFile: "token" } }, { token: plane.token });
  using client = await connect({ kubeconfig });
  const namespace = await newNamespace(client);
  const { resourceVersion } = (await client.get(Namespace, { name: namespace })).metadata;
  const before = await openWatch(client, ConfigMap, { namespace });

  writeFileSync(path.join(kubeconfig, "../token"), `${next.token}\n`);
  revoke(proxy, plane.token);
  const after = await openWatch(client, ConfigMap, { namespace, resourceVersion });
  await client.create(ConfigMap, { metadata: { namespace, name: "a" } }, { retry: false });
  expect([await before.first, await after.first]).toMatchObject([{ type: "ADDED" }, { type: "ADDED" }]);
});

test("two clusters whose users share a name never see each other's token", async () => {
  await using a = await startFaultProxy(plane);
  await using b = await startFaultProxy(alice);
  using first = await connect(withPlugin(a, { token: plane.token }));
  using second = await connect(withPlugin(b, { token: alice.token }));
  for (const client of [first, second, first, second]) await whoAmI(client);
  const seen = (proxy) => [...new Set(proxy.requests.map(({ headers }) => headers.authorization))];
  expect([seen(a), seen(b)]).toEqual([[`Bearer ${plane.token}`], [`Bearer ${alice.token}`]]);
});

test("client certificates are replaced when refused, from files and from a plugin", async () => {
  const [ann, bob, stranger] = await Promise.all(
    ["ann", "bob", "stranger"].map((value) =>
      generate([{ name: "commonName", value }], { keyType: "ec", algorithm: "sha256" }),
    ),
  );
  const trusted = path.join(folderWith(plane, { ca: `${ann.cert}\n${bob.cert}` }), "ca");
  await using own = await startControlPlane({ apiServerFlags: [`--client-ca-file=${trusted}`] });

  const user = { "client-certificate": "crt", "client-key": "key" };
  const kubeconfig = kubeconfigFor(own.access, { user }, { crt: stranger.cert, key: stranger.private });
  using fromFiles = await connect({ kubeconfig });
  await expect(whoAmI(fromFiles)).rejects.toMatchObject({ code: 401 });
  writeFileSync(path.join(kubeconfig, "../crt"), ann.cert);
  await expect(whoAmI(fromFiles)).rejects.toThrow("the client certificate or its key cannot be used");
  writeFileSync(path.join(kubeconfig, "../key"), ann.private);
  expect(await names(fromFiles, 5)).toEqual(new Set(["ann"]));

  const plugin = withPlugin(own.access, {
    clientCertificateData: stranger.cert,
    clientKeyData: stranger.private,
  });
  using fromPlugin = await connect(plugin);
  await expect(whoAmI(fromPlugin)).rejects.toMatchObject({ code: 401 });
  plugin.issue({ clientCertificateData: bob.cert, clientKeyData: bob.private });
  expect(await names(fromPlugin, 5)).toEqual(new Set(["bob"]));
});

const secret = "s3cr3t-t0ken-0123456789-abcdefghij";
const jwt = (exp) =>
  [{}, { exp }, secret].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
const oidc = (exp) => ({
  "auth-provider": {
    name: "oidc",
    config: {
      "id-token": jwt(exp),
      "refresh-token": secret,
      "client-id": "a",
      "idp-issuer-url": plane.server,
    },
  },
});

test.for([
  { cause: "exit code 3: session expired [hidden]", script: `echo session expired ${secret} >&2; exit 3` },
  { cause: "did not print JSON", script: `echo ${secret}` },
  { cause: "neither a token nor a certificate", script: `echo '${credential({})}'` },
  { cause: "printed more than 1 MiB", script: `yes ${secret} | head -c 2000000` },
  {
    cause: "was not found. Install it",
    user: { exec: { ...exec, command: "./absent", installHint: "Install it" } },
  },
  { cause: "needs a terminal", user: { exec: { ...exec, interactiveMode: "Always" } } },
  { cause: "no such file", user: { tokenFile: "absent" } },
  { cause: "blank is empty", user: { "client-certificate": "blank", "client-key": "blank" } },
  { cause: "Invalid character in header", user: { token: `${secret}\n${secret}` } },
  { cause: "id-token is missing or has expired", user: oidc(1) },
  { cause: "auth-provider other: it is unknown", user: { "auth-provider": { name: "other" } } },
])(
  "credentials that cannot work fail with their cause: $cause",
  async ({ cause, script, user = { exec } }) => {
    using client = await connect({
      kubeconfig: kubeconfigFor(plane, { user }, { plugin: `#!/bin/sh\n${script}`, blank: "" }),
    });
    const error = await whoAmI(client).catch((thrown) => thrown);
    expect(error).toMatchObject({ reason: "Unauthorized", message: expect.stringContaining(cause) });
    expect(inspect(error, { depth: null })).not.toContain(secret);
    expect(client.stats().requests).toBe(0);
  },
);

test("an OIDC token that has not expired is sent", async () => {
  await using proxy = await startFaultProxy(plane);
  using client = await connect({ kubeconfig: kubeconfigFor(proxy, { user: oidc(2 ** 33) }) });
  await expect(whoAmI(client)).rejects.toMatchObject({ code: 401 });
  expect(proxy.requests[0].headers.authorization).toBe(`Bearer ${jwt(2 ** 33)}`);
});

test("a plugin may leave a helper running that holds its standard error", async () => {
  const helper = "while echo waiting >&2; do sleep 1; done >/dev/null &";
  const plugin = `#!/bin/sh\n${helper}\necho '${credential({ token: alice.token })}'`;
  const kubeconfig = kubeconfigFor(plane, { user: { exec } }, { plugin });
  using client = await connect({ kubeconfig, timeoutMs: 20_000 });
  expect((await whoAmI(client)).username).toBe(alice.name);
});

test("a plugin that hangs is named at the deadline, and is ended", async () => {
  const kubeconfig = kubeconfigFor(plane, { user: { exec } }, { plugin: "#!/bin/sh\nexec sleep 60" });
  using client = await connect({ kubeconfig, timeoutMs: 200 });
  const ref = { namespace: "default", name: "a" };
  const [hasty, patient] = [10, 60_000].map((timeoutMs) =>
    client.get(ConfigMap, ref, { timeoutMs }).catch((error) => error),
  );
  expect((await hasty).message).toContain("no credentials within 10 ms");
  expect((await patient).message).toContain("did not finish within 180 ms");
});

test("credentials are renewed early with no wait, and outlive a failed renewal", async () => {
  const now = Date.now();
  const [first, second] = [1, 2].map((n) => ({ renewAt: now + n * 1e6, expiresAt: now + n * 1e6 + 500 }));
  const replies = [first, second];
  const failures = [];
  const cache = new CredentialCache(
    async () => replies.shift() ?? Promise.reject("gone"),
    (error) => failures.push(error),
  );
  expect([cache.ready(), await cache.renew()]).toEqual([undefined, first]);
  expect([cache.ready(first.renewAt - 1), replies.length]).toEqual([first, 1]);
  expect([cache.ready(first.renewAt), replies.length]).toEqual([first, 0]);
  await cache.renew();
  expect([cache.ready(first.expiresAt), cache.ready(second.expiresAt)]).toEqual([second, undefined]);
  expect([await cache.renew(), failures]).toEqual([second, ["gone"]]);
  await expect(cache.replace(second)).rejects.toBe("gone");
});
