import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { aws, folderWith } from "../fixtures.ts";
import { clusterctlReleases } from "../index.ts";

// These tests only ask where a repository is, which reads nothing.
const configFor = (url) => `providers:\n  - name: aws\n    type: InfrastructureProvider\n    url: ${url}\n`;
const onGitHub = (owner) => `https://github.com/${owner}/capa/releases/latest/components.yaml`;

async function locationWith(files, { env, ...options } = {}) {
  await using home = await folderWith(files);
  const source = await clusterctlReleases({
    ...options,
    env: { HOME: home.root, XDG_CONFIG_HOME: `${home.root}/xdg`, ...env },
  });
  return source("infrastructure-aws").location;
}

test("a provider's home gives way to the old config, the XDG one, and the Operator's URL", async () => {
  const old = { ".cluster-api/clusterctl.yaml": configFor(onGitHub("old")) };
  const both = { ...old, "xdg/cluster-api/clusterctl.yml": configFor(onGitHub("xdg")) };
  const providers = [{ ...aws("v2.0.0"), operator: { url: "https://github.com/own/capa/releases" } }];
  expect(await locationWith({})).toBe("github.com/kubernetes-sigs/cluster-api-provider-aws");
  expect(await locationWith(old)).toBe("github.com/old/capa");
  expect(await locationWith(both)).toBe("github.com/xdg/capa");
  expect(await locationWith(both, { providers })).toBe("github.com/own/capa");
});

test.for([
  [configFor("/srv/infrastructure-aws/latest/c.yaml"), /^\/srv\/infrastructure-aws$/],
  [configFor(pathToFileURL("/a b/infrastructure-aws/v1.0.0/c.yaml")), /^\/a b\/infrastructure-aws$/],
  [configFor("${REPO}/${UNSET:-x}/infrastructure-aws/latest/c.yaml"), /^\/repo\/x\/infrastructure-aws$/],
  [
    `\uFEFF${configFor(onGitHub("a")).replace("url", "URL").replaceAll("\n", "\r\n")}`,
    /^github.com\/a\/capa$/,
  ],
  [configFor("https://me:secret@gitlab.example.com/api/v4/projects/p"), /^gitlab.example.com \(expected/],
  [configFor("/srv/aws/latest/c.yaml"), /expected/],
  ["# nothing yet\n", /kubernetes-sigs/],
  ["AWS_REGION: eu-west-1\nproviders:\n", /kubernetes-sigs/],
])("config %# leads to %s", async ([text, location]) => {
  expect(await locationWith({ ".cluster-api/clusterctl.yaml": text }, { env: { REPO: "/repo" } })).toMatch(
    location,
  );
});

test("a path in the Operator's object is not read from this machine", async () => {
  const providers = [{ ...aws("v2.0.0"), operator: { url: "/srv/infrastructure-aws/latest/c.yaml" } }];
  expect(await locationWith({}, { providers })).toContain("expected");
});

test.for([
  ["A: b\nPASSWORD: *hunter2\n", /clusterctl.yaml is invalid: line 2 is not valid YAML, or repeats a key$/],
  [configFor("x").replace("aws", "my aws"), /providers\[0\].name: must be/],
  ["providers: aws", /providers: must be a list/],
  [configFor("x").replace("Infrastructure", "Infra"), /providers\[0\].type: must be/],
])("bad config %# names the cause and quotes nothing", async ([text, message]) => {
  await expect(locationWith({ ".cluster-api/clusterctl.yaml": text })).rejects.toThrow(message);
});

test("a config that is named must exist", async () => {
  await expect(locationWith({}, { config: "absent.yaml" })).rejects.toThrow("cannot read absent.yaml");
});
