export type { ControlPlaneAccess } from "./admin-request.ts";
export { type Binaries, findBinaries, type FindOptions } from "./binaries.ts";
export { type ControlPlane, type ControlPlaneOptions, startControlPlane } from "./control-plane.ts";
export { type CrdOptions, installCrds } from "./crds.ts";
export { eventually, type EventuallyOptions } from "./eventually.ts";
