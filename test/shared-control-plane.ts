import { type ControlPlaneAccess, startControlPlane } from "@kubeloom/testing";
import type {} from "vitest";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    plane: ControlPlaneAccess;
  }
}

/** One control plane for every test file that can keep to objects of its own: `inject("plane")`. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const plane = await startControlPlane();
  project.provide("plane", plane.access);
  return () => plane.stop();
}
