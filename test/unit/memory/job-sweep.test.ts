import { afterEach, expect, test, vi } from "vitest";
import { JobSweep } from "../../../src/memory/worker/job-sweep.ts";
import { factOf, newJobSite } from "../../support/jobs.ts";

const HOUR = 3_600_000;

afterEach(() => vi.unstubAllEnvs());

/** The workers that it starts never get as far as their jobs. */
async function sweeping(preload) {
  const site = await newJobSite();
  for (const [name, value] of Object.entries(site.sandbox.env)) vi.stubEnv(name, value);
  vi.stubEnv("NODE_OPTIONS", `--require ${site.sandbox.write("preload.cjs", preload)}`);
  const started = [];
  let time = Date.now();
  const sweep = new JobSweep({
    clone: { stateFolder: site.sandbox.path(".git/tether") },
    database: site.database,
    log: { info: ({ worker }) => started.push(worker), error: expect.unreachable },
    now: () => time,
    isConnected: () => true,
  });
  const sweepFor = (duration) => {
    for (const end = time + duration; time < end; time += 1000) sweep.run();
  };
  return { ...site, started, sweepFor };
}

test("the master starts no worker for nothing, and ever fewer if they cannot start", async () => {
  const { endSession, sweepFor, started } = await sweeping("process.exit(1)");
  endSession("off");
  sweepFor(HOUR);
  expect(started).toEqual([]);
  endSession();
  sweepFor(HOUR);
  expect(started).toHaveLength(12);
});

test("a worker is no part of the session that woke it", async () => {
  const { endSession, sweepFor, started, sandbox } = await sweeping("for (;;);");
  sandbox.onClose(() => started.map((pid) => process.kill(pid, "SIGKILL")));
  vi.stubEnv("TETHER_WRAPPED", "session/1/1");
  endSession();
  sweepFor(5000);
  await expect.poll(() => factOf(started[0], "environ")).toContain("TETHER_SYNTHESIS=api");
  expect(factOf(started[0], "environ")).not.toContain("TETHER_WRAPPED");
});
