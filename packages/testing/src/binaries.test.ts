import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { create } from "tar";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { findBinaries } from "./index.ts";
import { envtestRelease } from "./install.ts";

let HOME;
beforeEach(() => {
  HOME = mkdtempSync(path.join(tmpdir(), "binaries-"));
  return () => rmSync(HOME, { recursive: true });
});

/** A folder with files named like the two programs. These tests find them and never run them. */
function programsIn(name) {
  const folder = path.join(HOME, name);
  mkdirSync(folder, { recursive: true });
  for (const program of ["etcd", "kube-apiserver"])
    writeFileSync(path.join(folder, program), "", { mode: 0o755 });
  return folder;
}

async function releaseServer(alter = (hash) => hash) {
  programsIn("controller-tools/envtest");
  const file = path.join(HOME, "release.tar.gz");
  await create({ gzip: true, file, cwd: HOME }, ["controller-tools/envtest"]);
  const archive = readFileSync(file);
  const hash = alter(createHash("sha512").update(archive).digest("hex"));
  const server = createServer((request, response) =>
    response.end(request.url.endsWith(".sha512") ? `${hash}  /name\n` : archive),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("envtest's variables come first, then setup-envtest's cache, then PATH", async () => {
  const etcdFolder = async (env) => path.dirname((await findBinaries({ env: { HOME, ...env } })).etcd);
  const PATH = programsIn("bin");
  expect(await etcdFolder({ PATH })).toBe(PATH);
  const data =
    process.platform === "darwin"
      ? "Library/Application Support/io.kubebuilder.envtest"
      : ".local/share/kubebuilder-envtest";
  const [, newest] = ["1.9.0", "1.30.0"].map((version) =>
    programsIn(`${data}/k8s/${version}-${envtestRelease.platform}`),
  );
  expect(await etcdFolder({ PATH })).toBe(newest);
  const KUBEBUILDER_ASSETS = programsIn("assets");
  expect(await etcdFolder({ PATH, KUBEBUILDER_ASSETS })).toBe(KUBEBUILDER_ASSETS);
  expect(await etcdFolder({ KUBEBUILDER_ASSETS, TEST_ASSET_ETCD: path.join(PATH, "etcd") })).toBe(PATH);
});

test("a variable that is set and wrong is an error", async () => {
  const env = { HOME, PATH: programsIn("bin"), TEST_ASSET_ETCD: path.join(HOME, "absent") };
  await expect(findBinaries({ env })).rejects.toThrow(/TEST_ASSET_ETCD is set, but/);
});

test("parallel downloads of the release leave one complete copy", async () => {
  const env = { HOME, KUBELOOM_ENVTEST_URL: await releaseServer() };
  const [first, second] = await Promise.all([findBinaries({ env }), findBinaries({ env })]);
  expect(first).toEqual(second);
  expect(readdirSync(path.join(HOME, ".cache/kubeloom"))).toEqual([`envtest-${envtestRelease.version}`]);
});

test("a download with the wrong checksum is refused, and the choices are listed", async () => {
  const env = { HOME, KUBELOOM_ENVTEST_URL: await releaseServer((hash) => hash.slice(1)) };
  await expect(findBinaries({ env })).rejects.toThrow(
    /published SHA-512[^]*KUBEBUILDER_ASSETS[^]*micromamba/,
  );
});
