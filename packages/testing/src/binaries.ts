import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { messageOf } from "@kubeloom/api";
import { condaVersion, envtestRelease, installEnvtest, installWithConda } from "./install.ts";

export interface Binaries {
  readonly kubeApiserver: string;
  readonly etcd: string;
  /** Beside kube-apiserver, if it came with one. */
  readonly kubectl: string | undefined;
  /** Likewise. conda-forge's build has it; the envtest release does not. */
  readonly kubeControllerManager: string | undefined;
}

export interface FindOptions {
  /** Default: `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  /** Told what is being installed, since that can take a while. */
  readonly onProgress?: (message: string) => void;
  readonly signal?: AbortSignal;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function programFile(folder: string, name: string): string {
  return path.join(folder, process.platform === "win32" ? `${name}.exe` : name);
}

function findProgram(folders: readonly string[], name: string): string | undefined {
  return folders.map((folder) => programFile(folder, name)).find(isProgram);
}

/** The program that envtest's variables name. One that is set and wrong is an error, not a reason to look on. */
function configured(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const own = `TEST_ASSET_${name.toUpperCase().replace("-", "_")}`;
  const file = env[own] || (env.KUBEBUILDER_ASSETS && programFile(env.KUBEBUILDER_ASSETS, name));
  if (!file || isProgram(file)) return file || undefined;
  throw new Error(
    `${env[own] ? own : "KUBEBUILDER_ASSETS"} is set, but ${file} is not a program that can be run`,
  );
}

/** The folders that setup-envtest has filled for this platform, newest version first. */
function setupEnvtestFolders(env: NodeJS.ProcessEnv, home: string): string[] {
  const platformData: Partial<Record<string, string>> = {
    darwin: path.join(home, "Library/Application Support/io.kubebuilder.envtest"),
    win32: path.join(env.LOCALAPPDATA ?? home, "kubebuilder-envtest"),
  };
  const data =
    platformData[process.platform] ??
    path.join(env.XDG_DATA_HOME || path.join(home, ".local/share"), "kubebuilder-envtest");
  const root = path.join(data, "k8s");
  if (!statSync(root, { throwIfNoEntry: false })) return [];
  return readdirSync(root)
    .filter((name) => name.endsWith(envtestRelease.platform))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((name) => path.join(root, name));
}

/**
 * Finds kube-apiserver and etcd: by envtest's variables, in our cache, in setup-envtest's, or on PATH.
 * Failing that, it installs them into our cache, from conda-forge or else from the envtest release.
 */
export async function findBinaries({
  env = process.env,
  onProgress,
  signal,
}: FindOptions = {}): Promise<Binaries> {
  const given = { kubeApiserver: configured(env, "kube-apiserver"), etcd: configured(env, "etcd") };
  const lookIn = (...folders: string[]): Binaries | undefined => {
    const kubeApiserver = given.kubeApiserver ?? findProgram(folders, "kube-apiserver");
    const etcd = given.etcd ?? findProgram(folders, "etcd");
    if (!kubeApiserver || !etcd) return undefined;
    const beside = (name: string) => findProgram([path.dirname(kubeApiserver)], name);
    return {
      kubeApiserver,
      etcd,
      kubectl: beside("kubectl"),
      kubeControllerManager: beside("kube-controller-manager"),
    };
  };

  const home = env.HOME || homedir();
  const cache = path.join(env.XDG_CACHE_HOME || path.join(home, ".cache"), "kubeloom");
  const condaFolder = path.join(cache, `conda-${condaVersion}`);
  const envtestFolder = path.join(cache, `envtest-${envtestRelease.version}`);
  const onPath = (env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const inCache = () => lookIn(path.join(condaFolder, "bin")) ?? lookIn(envtestFolder);

  const present =
    inCache() ??
    setupEnvtestFolders(env, home)
      .map((folder) => lookIn(folder))
      .find(Boolean) ??
    lookIn(...onPath);
  if (present) return present;

  const conda = ["micromamba", "mamba", "conda"].map((name) => findProgram(onPath, name)).find(Boolean);
  const routes = new Map<string, () => Promise<void>>();
  if (conda) routes.set("conda-forge", () => installWithConda(conda, condaFolder, { env, signal }));
  routes.set("the envtest release", () => installEnvtest(envtestFolder, { env, signal }));

  const failures = [];
  for (const [source, install] of routes) {
    onProgress?.(`Installing kube-apiserver and etcd from ${source} into ${cache}`);
    try {
      await install();
      const installed = inCache();
      if (installed) return installed;
      failures.push(`${source}: it did not hold both programs`);
    } catch (error) {
      signal?.throwIfAborted();
      failures.push(`${source}: ${messageOf(error)}`);
    }
  }
  throw new Error(
    [
      `cannot find or install kube-apiserver and etcd (${failures.join("; ")}). Do one of these:`,
      "- set TEST_ASSET_KUBE_APISERVER and TEST_ASSET_ETCD, or KUBEBUILDER_ASSETS",
      "- run `setup-envtest use`, or put both programs on PATH",
      "- put micromamba, mamba or conda on PATH",
      "- allow downloads from GitHub, or set KUBELOOM_ENVTEST_URL to a mirror of the envtest release",
    ].join("\n"),
  );
}
