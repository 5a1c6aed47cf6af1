// What `tether status --all` and `tether log` list, asked of the master from this process: starting the command
// costs a tenth of a second.
import { existsSync, watch } from "node:fs";
import { expect } from "vitest";
import { viewOf } from "../../src/intents/intent-view.ts";
import { findMaster } from "../../src/protocol/on-demand.ts";
import { Wakeup } from "../../src/system/wakeup.ts";

const PATIENCE_MS = 60_000;
/** Some changes, such as a branch being merged, reach the database only when the master is asked. */
const ASK_AGAIN_MS = 500;

/** The command is left to start a master, and to say why one cannot answer. */
export async function intents(sandbox) {
  return (await listIfRunning(sandbox)) ?? (await sandbox.json(["status", "--all"])).intents;
}

/** The log's entries. For their times, ask the command. */
export async function logOf(sandbox) {
  return (
    (await askRunningMaster(sandbox, "log", { limit: Number.MAX_SAFE_INTEGER })) ?? sandbox.json(["log"])
  );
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
      const isEarly = performance.now() - began < 2 * ASK_AGAIN_MS && membershipOf(sandbox) === null;
      const listed = isEarly ? await listIfRunning(sandbox) : await intents(sandbox);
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

async function listIfRunning(sandbox) {
  const listed = await askRunningMaster(sandbox, "status", { all: true });
  return listed && JSON.parse(JSON.stringify(listed.map(viewOf)));
}

async function askRunningMaster(sandbox, operation, params) {
  const team = membershipOf(sandbox);
  const reached = team === undefined ? undefined : await findMaster(sandbox).catch(() => undefined);
  try {
    await reached?.connection.request("join", { user: "test", team });
    return await reached?.connection.request(operation, params);
  } catch {
    // The test has killed it, or put a broken one in its place.
    return undefined;
  } finally {
    reached?.connection.close();
  }
}

/** Null for a clone on no team. Undefined if only the command can tell: the test has joined it in a way of its own. */
function membershipOf(sandbox) {
  if ("TETHER_MASTER_URL" in sandbox.env) return undefined;
  const teamFile = sandbox.read(`${sandbox.stateFolder}/team.json`);
  if (teamFile === undefined) return null;
  return teamFile === sandbox.joined?.teamFile ? sandbox.joined.membership : undefined;
}
