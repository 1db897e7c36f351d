import { defineConfig } from "vitest/config";
import { sourceAliases } from "./test/source-aliases.ts";

export default defineConfig({
  resolve: { alias: sourceAliases },
  test: {
    include: ["{packages,apps}/*/src/**/*.test.ts", "test/**/*.test.ts"],
    globalSetup: "test/shared-control-plane.ts",
    setupFiles: "test/repeatable-properties.ts",
    // Live tests mostly wait, so they overlap well even on two cores.
    maxWorkers: 3,
    testTimeout: 90_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
