import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";

export const condaVersion = "1.34.3";

export const envtestRelease = {
  version: "1.34.1",
  platform: `${process.platform.replace("win32", "windows")}-${process.arch.replace("x64", "amd64")}`,
};

interface InstallOptions {
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal | undefined;
}

/** Fills a folder beside `target` and renames it, so that parallel installs never see half of one. */
async function fillAtomically(target: string, fill: (folder: string) => Promise<void>): Promise<void> {
  await mkdir(path.dirname(target), { recursive: true });
  const scratch = await mkdtemp(`${target}.partial-`);
  try {
    const folder = path.join(scratch, "files");
    await fill(folder);
    await rename(folder, target).catch((error: unknown) => {
      if (!existsSync(target)) throw error;
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export function installWithConda(conda: string, target: string, options: InstallOptions): Promise<void> {
  const packages = [`kubernetes-server=${condaVersion}`, `kubernetes-client=${condaVersion}`, "etcd=3.4.16"];
  return fillAtomically(target, async (folder) => {
    const args = [
      "create",
      "-q",
      "-y",
      "-p",
      folder,
      "--override-channels",
      "-c",
      "conda-forge",
      ...packages,
    ];
    await promisify(execFile)(conda, args, options);
  });
}

async function download(url: string, signal: AbortSignal | undefined): Promise<Buffer> {
  const response = await fetch(url, { signal }).catch((error: unknown) => {
    throw new Error(`cannot reach ${url}`, { cause: error });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

export async function installEnvtest(target: string, { env, signal }: InstallOptions): Promise<void> {
  const tag = `envtest-v${envtestRelease.version}`;
  const base =
    env.KUBELOOM_ENVTEST_URL ||
    `https://github.com/kubernetes-sigs/controller-tools/releases/download/${tag}`;
  const url = `${base}/${tag}-${envtestRelease.platform}.tar.gz`;
  const [published] = (await download(`${url}.sha512`, signal)).toString().split(/\s/);
  const archive = await download(url, signal);
  if (createHash("sha512").update(archive).digest("hex") !== published) {
    throw new Error(`${url} does not have its published SHA-512`);
  }
  const { extract } = await import("tar");
  await fillAtomically(target, async (folder) => {
    await mkdir(folder);
    await writeFile(`${folder}.tar.gz`, archive);
    // The programs are in controller-tools/envtest/.
    await extract({ file: `${folder}.tar.gz`, cwd: folder, strip: 2, preserveOwner: false });
  });
}
