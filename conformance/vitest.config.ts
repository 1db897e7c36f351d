import { defineConfig } from "vitest/config";
import base from "../vitest.config.ts";

// These tests install upstream's real CRDs, so each file starts a control plane of its own.
export default defineConfig({
  ...base,
  test: { ...base.test, include: ["conformance/live/*.test.ts"], globalSetup: [], maxWorkers: 2 },
});
