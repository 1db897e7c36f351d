import { type Resource, toCrd } from "@kubeloom/api";
import type { CustomResourceDefinition } from "@kubeloom/api/core";
import type { ControlPlaneAccess } from "./access.ts";
import { adminRequest } from "./admin-request.ts";
import { eventually } from "./eventually.ts";

export interface CrdOptions {
  /** Kinds to serve through CRDs made from their descriptors. */
  readonly resources?: readonly Resource[];
  /** CRD objects to install as they are. */
  readonly crds?: readonly CustomResourceDefinition[];
  readonly signal?: AbortSignal;
}

async function install(access: ControlPlaneAccess, crd: CustomResourceDefinition, signal?: AbortSignal) {
  const { name } = crd.metadata;
  const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${encodeURIComponent(name)}`;
  await adminRequest(access, path, { method: "PATCH", body: crd });

  const { group, names, versions } = crd.spec;
  for (const version of versions.filter(({ served }) => served)) {
    const base = `/apis/${group}/${version.name}`;
    await eventually(
      async () => {
        // Discovery lists a kind once its CRD is established; a list works once its storage is ready.
        const discovery = await adminRequest(access, base);
        if (!discovery.includes(`"name":"${names.plural}"`))
          throw new Error(`CRD ${name} is not established`);
        await adminRequest(access, `${base}/${names.plural}?resourceVersion=0`);
      },
      { signal, timeoutMs: 60_000 },
    );
  }
}

/** Installs or updates CRDs on a test control plane, and waits until each served version can be used. */
export async function installCrds(access: ControlPlaneAccess, options: CrdOptions): Promise<void> {
  const { resources = [], crds = [], signal } = options;
  await Promise.all([...resources.map(toCrd), ...crds].map((crd) => install(access, crd, signal)));
}
