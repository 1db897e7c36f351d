import { type Resource, toCrd } from "@kubeloom/api";
import type { CustomResourceDefinition } from "@kubeloom/api/core";
import { adminRequest, type ControlPlaneAccess } from "./admin-request.ts";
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
  const reply = await adminRequest(access, `${path}?fieldManager=kubeloom-testing&force=true`, crd);
  if (reply.status >= 300) {
    throw new Error(`cannot install CRD ${name}: ${(JSON.parse(reply.text) as { message: string }).message}`);
  }

  const { group, names, versions } = crd.spec;
  for (const version of versions.filter(({ served }) => served)) {
    const base = `/apis/${group}/${version.name}`;
    await eventually(
      async () => {
        // Discovery lists a kind once its CRD is established; a list works once its storage is ready.
        const discovery = await adminRequest(access, base);
        if (!discovery.text.includes(`"name":"${names.plural}"`))
          throw new Error(`CRD ${name} is not established`);
        const list = await adminRequest(access, `${base}/${names.plural}?resourceVersion=0`);
        if (list.status !== 200) throw new Error(`CRD ${name} cannot be listed: ${list.text}`);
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
