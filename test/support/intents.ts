// What `tether status --all` lists, asked of the master from this process: starting the command costs a tenth of a second.
import { existsSync, watch } from "node:fs";
import { expect } from "vitest";
import { viewOf } from "../../src/intents/intent-view.ts";
import { findMaster } from "../../src/protocol/on-demand.ts";
import { Wakeup } from "../../src/system/wakeup.ts";

const PATIENCE_MS = 60_000;
/** Some changes, such as a branch being merged, reach the database only when the master is asked. */
const ASK_AGAIN_MS = 500;

/** The command is left to start a master, and to join a team. */
export async function intents(sandbox) {
  return (await askRunningMaster(sandbox)) ?? (await sandbox.json(["status", "--all"])).intents;
}

/** Waits until the intent with this summary is in this state, and returns it. It looks at each commit. */
export async function reaches(sandbox, summary, state) {
  const expected = typeof state === "string" ? { state } : state;
  const written = new Wakeup();
  const began = performance.now();
  let watcher = null;
  try {
    for (;;) {
      watcher ??= existsSync(sandbox.stateFolder) ? watch(sandbox.stateFolder, () => written.notify()) : null;
      const seen = written.count;
      // Whatever the test has just started is about to start the master.
      const isEarly = performance.now() - began < 2 * ASK_AGAIN_MS && !isOnTeam(sandbox);
      const listed = isEarly ? await askRunningMaster(sandbox) : await intents(sandbox);
      const intent = listed?.findLast((candidate) => candidate.summary === summary);
      try {
        expect(intent).toMatchObject(expected);
        return intent;
      } catch (error) {
        if (performance.now() - began > PATIENCE_MS) throw error;
      }
      await written.next(watcher && written.count === seen ? ASK_AGAIN_MS : 20);
    }
  } finally {
    watcher?.close();
  }
}

/** Waits until this many calls have asked and are being kept waiting. From then on, their writes' absence counts. */
export async function callsWait(sandbox, count = 1) {
  const logged = () =>
    sandbox.read(`${sandbox.stateFolder}/logs/shim.log`)?.match(/a call is waiting/g) ?? [];
  await expect.poll(() => logged().length).toBeGreaterThanOrEqual(count);
}

async function askRunningMaster(sandbox) {
  const reached = isOnTeam(sandbox) ? undefined : await findMaster(sandbox).catch(() => undefined);
  try {
    await reached?.connection.request("join", { user: "test", team: null });
    const listed = await reached?.connection.request("status", { all: true });
    return listed && JSON.parse(JSON.stringify(listed.map(viewOf)));
  } catch {
    // The test has killed it, or put a broken one in its place.
    return undefined;
  } finally {
    reached?.connection.close();
  }
}

function isOnTeam({ env, stateFolder }) {
  return "TETHER_MASTER_URL" in env || existsSync(`${stateFolder}/team.json`);
}
