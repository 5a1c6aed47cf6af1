import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MasterClient } from "../../../src/protocol/client.ts";
import { findWorkspace } from "../../../src/system/workspace.ts";
import { intents, reaches, startColleague } from "../../support/acting.ts";
import { CART, CEIL, FLOOR, openShop } from "../../support/shop.ts";

const WORKS = { changes: [`${CART}#Cart.total`] };
const ID = "11111111-run";

/** `run` is a new process's session for the one intent. */
async function openRun() {
  const shop = await openShop({ together: true });
  const session = () => shop.start("Run", { plan: WORKS, intentId: ID });
  const run = async () => {
    const agent = await session();
    const { handoffs } = await agent.start();
    return Object.assign(agent, { handoffs, news: agent.prompt() });
  };
  return { ...shop, session, run };
}

async function openWaitingRun() {
  const shop = await openRun();
  const first = await shop.run();
  await first.edit(...FLOOR);
  await first.awaitInput();
  await first.finish();
  const waiter = await shop.start("B", { plan: WORKS });
  const { later } = await waiter.write("b.txt", "b");
  return { ...shop, waiter, later };
}

test("an intent with changes stays idle while it waits for input, across masters, and is taken over", async () => {
  const { sandbox, run, intentOf, waiter, later } = await openWaitingRun();
  expect(waiter.conflicts).toMatchObject([{ intent: ID, activity: "idle", paused: "question" }]);
  await sandbox.tether(["master", "stop"]);
  await sandbox.tether(["master", "start"]);
  expect(await intentOf("Run")).toMatchObject({ id: ID, state: "active", idle: true });

  const second = await run();
  expect(await second.write("more.txt", "more")).toMatchObject({ ran: true });
  expect(await intentOf("Run")).toMatchObject({ idle: false, changed_files: [CART, "more.txt"] });
  expect((await intentOf("B")).state).toBe("held");
  await second.finish();
  expect((await later).told).toContain('finished "Run"');
});

test("with no changes it closes, and is admitted afresh", async () => {
  const { run, intentOf } = await openRun();
  const first = await run();
  await first.shell("node -e 0");
  await first.awaitInput();
  expect((await intentOf("Run")).state).toBe("closed");
  await run();
  expect(await intentOf("Run")).toMatchObject({ id: ID, state: "active" });
});

test.each([
  ["stop", "unmerged"],
  ["release", "abandoned"],
  ["end", "unmerged"],
])("%s frees an intent that waits for input, and ends no process", async (way, state) => {
  const { sandbox, later, intentOf } = await openWaitingRun();
  if (way === "end") {
    const master = new MasterClient(await findWorkspace(sandbox.repo));
    await master.request("end", { intent: ID, ending: "interrupted" }).finally(() => master.close());
  } else expect(await sandbox.tether([way, ID])).toMatchObject({ code: 0 });
  expect((await later).told).toContain("stopped, perhaps half way");
  expect((await intentOf("Run")).state).toBe(state);
});

test("an intent is taken over with a write that its last owner never reported", async () => {
  const { run, start } = await openRun();
  await (await run()).write("unreported.txt", "x", { pause: true });
  const second = await run();
  await second.awaitInput();
  expect(await (await start("B", { plan: WORKS })).edit(...CEIL)).toHaveProperty("held");
});

test("an intent is taken over once the process that works on it has died", async () => {
  const { sandbox, start } = await openShop({ together: true });
  const owner = await startColleague(sandbox, { summary: "Run", ...WORKS });
  const { id } = owner.intent;
  const heir = await start("Run", { plan: WORKS, intentId: id });
  const started = heir.start();
  expect(await intents(sandbox)).toMatchObject([{ id, pid: owner.pid }]);
  owner.kill("SIGKILL");
  await started;
  await reaches(sandbox, "Run", { id, state: "active", pid: process.pid });
});

test.each(["awaitInput", "finish"])("a handoff is not told again after %s", async (leave) => {
  const { sandbox, start, run } = await openRun();
  const other = await start("Other", { plan: WORKS, cwd: sandbox.addWorktree("other") });
  await other.edit(...CEIL);
  await other.finish();
  const first = await run();
  expect(first.news).toContain('finished "Other"');
  await first.write("mine.txt", "mine");
  await first[leave]();
  const second = await run();
  expect([second.news, second.handoffs]).toEqual(["", []]);
  expect(await second.write("more.txt", "more")).toEqual({ ran: true, told: "" });
});

test("a start that is aborted gives up its place in the queue", async () => {
  const { sandbox, start, session } = await openRun();
  await (await start("Other", { plan: WORKS })).edit(...CEIL);
  const abort = new AbortController();
  const started = (await session()).start(abort.signal);
  await reaches(sandbox, "Run", "held");
  abort.abort(new Error("stopped"));
  await expect(started).rejects.toThrow("stopped");
  await reaches(sandbox, "Run", "abandoned");
});

test("a secret in a plan never reaches the database", async () => {
  const { sandbox, start } = await openShop({ together: true });
  const key = `ghp_${"a1B2".repeat(9)}`;
  await (await start(`Rotate ${key}`, { plan: { steps: [`Revoke ${key}`] } })).write("a.txt", "a");
  expect(await intents(sandbox)).toMatchObject([{ summary: expect.stringMatching(/^Rotate \[REDACTED/) }]);
  await sandbox.tether(["master", "stop"]);
  const stored = readFileSync(sandbox.path(".git/tether/tether.db"), "latin1");
  expect([stored.includes("Revoke"), stored.includes(key)]).toEqual([true, false]);
});
