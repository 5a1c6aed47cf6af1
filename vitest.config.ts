import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** `npm test` runs the first three, and `npm run test:rest` the others. */
const SUITES = {
  unit: "test/unit",
  system: "test/system",
  smoke: "test/agents/smoke",
  agents: "test/agents",
  slow: "test/slow",
};

export default defineConfig({
  test: {
    projects: Object.entries(SUITES).map(([name, folder]) => ({
      extends: true,
      test: {
        name,
        include: [`${folder}/**/*.test.ts`],
        exclude: name === "agents" ? [`${SUITES.smoke}/**`] : [],
      },
    })),
    globalSetup: "test/support/shared-postgres.ts",
    reporters: ["default", "./test/support/slowest-files.ts"],
    // A worker loads the source once, not once a file. So a test must undo what it does to its process.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    // Tests spend a part of their time waiting for other processes.
    maxWorkers: Math.min(8, Math.ceil(1.5 * availableParallelism())),
    // The limits only catch hangs; nothing asserts on speed.
    testTimeout: 180_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
  },
});
