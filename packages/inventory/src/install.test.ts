import { expect, test } from "vitest";
import { aws, core, kubeadm, published } from "./fixtures.ts";
import { checkInstall, defaultVersion } from "./index.ts";

const source = published({
  "cluster-api": { "v1.10.0": "v1beta1", "v1.13.2": "v1beta2", "v1.14.0-rc.1": "v1beta2", "v2.0.0": "v2" },
  "infrastructure-aws": { "v0.7.0": "v1alpha4", "v2.0.0": "v1beta1", "v3.0.0": "v1beta2" },
});
const tenant = (name) => ({ namespace: name, watchedNamespace: name });

test.for([
  [[], [core("v1.13.2"), aws("v2.0.0")], []],
  [[], [aws("v2.0.0")], ["CoreProviderCount"]],
  [[core("v1.10.0")], [aws("v3.0.0")], ["ContractMismatch"]],
  [[core("v1.13.2")], [aws("v9.0.0")], ["UnknownReleaseSeries"]],
  [
    [core("v1.13.2"), aws("v2.0.0")],
    [aws("v0.7.0", tenant("b")), kubeadm("v1.13.2")],
    ["DuplicateProvider", "UnsupportedContract", "NoRepository"],
  ],
  [[core("v1.13.2"), kubeadm("v1.0.0"), kubeadm("v1.0.0", tenant("b"))], [aws("v3.0.0")], []],
])("install %# gives every problem that the additions bring", async ([installed, additions, reasons]) => {
  expect((await checkInstall(installed, additions, { source })).map(({ reason }) => reason)).toEqual(reasons);
});

test.for([
  [tenant("b"), []],
  [{ namespace: "a", watchedNamespace: "b" }, ["DuplicateProvider"]],
  [{ namespace: "b" }, ["WatchOverlap"]],
])("with groups, a second instance at %j gives %j", async ([place, reasons]) => {
  const installed = [core("v1.10.0"), aws("v2.0.0", tenant("a"))];
  const options = { source, model: "groups", supportedContract: "v1beta1" };
  const problems = await checkInstall(installed, [aws("v2.0.0", place)], options);
  expect(problems.map(({ reason }) => reason)).toEqual(reasons);
});

test("the default version is the newest on the supported contract, stable if possible", async () => {
  expect(await defaultVersion(aws(""), { source })).toBe("v3.0.0");
  expect(await defaultVersion(aws(""), { source, supportedContract: "v1beta1" })).toBe("v2.0.0");
  const early = published({ "infrastructure-aws": { "v1.0.0": "v1beta2", "v1.0.1-rc.1": "v1beta2" } });
  expect(await defaultVersion(aws(""), { source: early })).toBe("v1.0.0");
  await expect(defaultVersion(kubeadm(""), { source })).rejects.toMatchObject({ reason: "NoRepository" });
});
