import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** `npm test` runs the first three, `npm run test:rest` the next two, and `npm run test:profiles` the last. */
const SUITES = {
  unit: "test/unit",
  system: "test/system",
  smoke: "test/agents/smoke",
  agents: "test/agents",
  slow: "test/slow",
  profiles: "test/agents/{codex,copilot,gemini,opencode,pi,qwen}",
};

/** Vitest takes a small file for a quick one. These are small and long, and one that starts last is waited for alone. */
const LONG = /opencode|conformance|basics|seven|install|soak|dashboard-page|outages|leases/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId, project }: TestSpecification): number =>
      project.name === "unit" ? 2 : Number(!LONG.test(moduleId));
    return (await super.sort(files)).toSorted((one, other) => rank(one) - rank(other));
  }
}

export default defineConfig({
  test: {
    projects: Object.entries(SUITES).map(([name, folder]) => ({
      extends: true,
      test: {
        name,
        include: [`${folder}/**/*.test.ts`],
        exclude: name === "agents" ? [`${SUITES.smoke}/**`, `${SUITES.profiles}/**`] : [],
      },
    })),
    globalSetup: "test/support/shared-postgres.ts",
    reporters: ["default", "./test/support/slowest-files.ts"],
    sequence: { sequencer: LongestFirst },
    // A worker loads the source once, not once a file. So a test must undo what it does to its process.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    // Tests spend a part of their time waiting for other processes.
    maxWorkers: Math.min(8, 2 * availableParallelism()),
    // The limits only catch hangs; nothing asserts on speed.
    testTimeout: 180_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});
