// Nothing changes while the team master cannot say so.
import { expect, test } from "vitest";
import { loadSqlite } from "../../../src/store/sqlite.ts";
import {
  newSandbox,
  reaches,
  startClaude,
  startColleague,
  startCommand,
  write,
} from "../../support/acting.ts";
import { freePort } from "../../support/postgres.ts";
import { gate, statePlan } from "../../support/scripted-model.mjs";
import { CART, CEIL, FLOOR, FREEZE, SHOP } from "../../support/shop.ts";
import { openTeam } from "../../support/teammates.ts";

const TOTAL = { summary: "Round the total down", changes: [`${CART}#Cart.total`] };
const WAITING = /team master at http.* is unreachable.*Changes wait until it is back/;

/** A pulled cable is the same to one replica as to two. */
const openSmallTeam = (options) => openTeam({ replicas: 1, ...options });

async function expectNoStart(clone, code, message, env = {}) {
  const ended = await startCommand(clone, TOTAL, { env }).ended;
  expect(ended).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(message) });
}

test("before the child starts, an unreachable master exits 69 and refused credentials 77", async () => {
  const { team, desk, laptop } = await openTeam({ ownPostgres: true });
  // The local master has a good link by now, which must not cover for a command's own settings.
  await desk.json(["status"]);
  await expectNoStart(desk, 77, /refused the token/, { TETHER_TOKEN: `tether_${"x".repeat(43)}` });
  await expectNoStart(desk, 77, /no token/, { TETHER_MASTER_URL: team.urls[0] });

  desk.cable.unplug();
  await expectNoStart(desk, 69, /team master at http.* is unreachable/);
  expect(await desk.tether(["status"])).toMatchObject({ code: 69, stdout: "" });
  await team.postgres.stop();
  await expectNoStart(laptop, 69, /unreachable/);
});

test("an address that nothing listens on exits 69, whatever else is missing", async () => {
  const sandbox = newSandbox();
  const env = { TETHER_MASTER_URL: `ws://127.0.0.1:${await freePort()}` };
  await expectNoStart(sandbox, 69, /repository_id/, env);
  sandbox.write("tether.yaml", "repository_id: shop\n");
  await expectNoStart(sandbox, 69, /unreachable/, env);
});

test("when the link drops, real Claude Code waits visibly, and carries on when it is back", async () => {
  const { desk } = await openSmallTeam();
  const working = gate();
  const model = await desk.model([
    [statePlan(TOTAL), write(desk, "one.txt")],
    working.before([write(desk, "two.txt")]),
  ]);
  const run = startClaude(desk, model);
  await expect.poll(() => desk.read("one.txt")).toBe("written");
  desk.cable.unplug();
  working.open();
  await expect.poll(() => run.stderr).toMatch(WAITING);
  expect(desk.read("two.txt")).toBeUndefined();

  desk.cable.plugIn();
  expect(await run.ended).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("the team master is back"),
  });
  await reaches(desk, TOTAL.summary, { state: "unmerged", changed_files: ["one.txt", "two.txt"] });
});

test("a headless wait for the link has the hold's time limit, and ends in 69", async () => {
  const { desk, laptop } = await openSmallTeam();
  await startColleague(laptop, TOTAL);
  const waiter = startCommand(
    desk,
    { ...TOTAL, summary: "Add tax" },
    { env: { TETHER_HOLD_TIMEOUT_SECS: "6" } },
  );
  await expect.poll(() => waiter.stderr).toContain("held by");
  desk.cable.unplug();
  expect(await waiter.ended).toMatchObject({ code: 69, stdout: "", stderr: expect.stringMatching(WAITING) });
});

test("a link that goes silent lets no change through", async () => {
  const { desk } = await openSmallTeam();
  const a = await desk.agent("A");
  await a.edit(...FLOOR);
  desk.cable.jam();
  const editing = a.edit(...FREEZE);
  await expect.poll(() => a.notes.join()).toMatch(WAITING);
  expect(desk.read(CART)).not.toContain("freeze");
  desk.cable.plugIn();
  expect(await editing).toMatchObject({ ran: true });
});

test("what an agent did in an outage, and its end, reach the team afterwards", async () => {
  const { desk, laptop } = await openSmallTeam();
  const a = await desk.agent("A");
  const command = await a.shell(`sed -i 's/round(sum)/Math.floor(sum)/' ${CART}`, { pause: true });
  desk.cable.unplug();
  await command.run();
  await a.finish();
  expect(await laptop.intentOf("A")).toMatchObject({ state: "active", claims: [] });
  desk.cable.plugIn();
  await reaches(laptop, "A", { state: "unmerged", claims: [`${CART}#Cart.total`] });
});

test("a local master that starts in an outage keeps what it is told until the team is back", async () => {
  const { desk, laptop } = await openSmallTeam({ args: ["--lease", "300"] });
  const holder = await startColleague(desk, TOTAL);
  desk.cable.unplug();
  const killed = desk.masterPid();
  process.kill(killed, "SIGKILL");
  await expect.poll(desk.masterPid).not.toBe(killed);
  desk.write(CART, SHOP[CART].replace("round(sum)", "Math.floor(sum)"));
  await holder.finish();
  expect(await laptop.intentOf(TOTAL.summary)).toMatchObject({ state: "active" });
  desk.cable.plugIn();
  await reaches(laptop, TOTAL.summary, { state: "unmerged", changed_files: [CART] });
});

test("what waited in a local master that is killed in an outage still reaches the team", async () => {
  const { desk, laptop } = await openSmallTeam({ args: ["--lease", "300"] });
  const a = await desk.agent("A");
  const command = await a.shell(`sed -i 's/round(sum)/Math.floor(sum)/' ${CART}`, { pause: true });
  desk.cable.unplug();
  await command.run();
  await a.finish();
  process.kill(desk.masterPid(), "SIGKILL");
  // The agent's process lives on, so only its own report can end its intent.
  await desk.tether(["master", "start"]);
  desk.cable.plugIn();
  await reaches(laptop, "A", { state: "unmerged", claims: [`${CART}#Cart.total`] });
  const database = new (loadSqlite())(desk.path(".git/tether/tether.db"), { readonly: true });
  desk.onClose(() => database.close());
  await expect.poll(() => database.prepare("SELECT move FROM waiting_reports").all()).toEqual([]);
});

test("a lapsed lease is announced to both sides, and its owner is admitted again before its next change", async () => {
  const { desk, laptop } = await openSmallTeam({ args: ["--lease", "3"] });
  const a = await desk.agent("A", { plan: { changes: TOTAL.changes } });
  await a.edit(...FLOOR);
  const waiter = startCommand(laptop, TOTAL);
  await reaches(laptop, TOTAL.summary, "held");

  desk.cable.unplug();
  await expect.poll(() => waiter.stdout).toBe("started\n");
  expect(waiter.stderr).toMatch(/desk's bare \w+ on desk is out of reach, and its lease has lapsed/);
  desk.cable.plugIn();
  await expect.poll(() => a.notes.join()).toContain("lease lapsed");

  const { held, later } = await a.edit(...FREEZE);
  expect(held).toContain(`claims all of ${CART}`);
  await waiter.finish();
  expect(await later).toMatchObject({ ran: true });
  const events = (await laptop.json(["log", (await desk.intentOf("A")).id])).map(({ event }) => event);
  expect(events).toEqual(["submit", "continue", "lapse", "submit", "hold", "continue"]);
  expect(await laptop.json(["log", "--verify"])).toMatchObject({ ok: true });
});

test("what a command wrote counts as unmerged though its lease lapsed before the report, until it lands", async () => {
  const { desk, laptop } = await openSmallTeam({ args: ["--lease", "3"] });
  const a = await desk.agent("A");
  const command = await a.shell(`sed -i 's/round(sum)/Math.floor(sum)/' ${CART}`, { pause: true });
  await reaches(laptop, "A", "active");
  desk.cable.unplug();
  await command.run();
  await reaches(laptop, "A", "closed");
  desk.cable.plugIn();
  await reaches(laptop, "A", { state: "unmerged", claims: [`${CART}#Cart.total`] });
  await expect.poll(() => a.notes.join()).toContain("lease lapsed");
  desk.publish();
  await reaches(desk, "A", "merged");
  expect(await laptop.json(["log", "--verify"])).toMatchObject({ ok: true });
});

test("a plain command that runs on after a lapse is told so, and both sides hear of what it then writes", async () => {
  const { desk, laptop } = await openSmallTeam({ args: ["--lease", "3"] });
  const script = `echo started; cat; echo more >> ${CART}`;
  const runner = desk.start(["tether", "wrap", "--plan", `Extend ${CART}`, "sh", "-c", script], {
    input: null,
  });
  await expect.poll(() => runner.stdout).toBe("started\n");
  desk.cable.unplug();
  const teammate = await startColleague(laptop, TOTAL);
  desk.cable.plugIn();
  await expect.poll(() => runner.stderr).toContain("cannot be held");
  runner.stdin.end();
  await expect.poll(() => teammate.stderr).toContain("collision with desk's sh");
  await expect.poll(() => runner.stderr).toContain("collision with laptop's sh");
});

test("a killed local master is replaced by an idle agent, which so keeps its lease", async () => {
  const { desk, laptop } = await openSmallTeam({ args: ["--lease", "8"] });
  const holder = await startColleague(desk, TOTAL);
  const killed = desk.masterPid();
  process.kill(killed, "SIGKILL");
  await expect.poll(desk.masterPid).not.toBe(killed);

  // A lease that began later has lapsed by the end of this.
  await startColleague(laptop, { summary: "Write the manual" });
  laptop.cable.unplug();
  await reaches(desk, "Write the manual", "closed");
  expect(await desk.intentOf(TOTAL.summary)).toMatchObject({ id: holder.intent.id, state: "active" });
});

test("a local master that starts in an outage lets no agent work alone beside the team's", async () => {
  const { desk } = await openSmallTeam();
  await desk.tether(["init", "--leave"]);
  await startColleague(desk, TOTAL, { env: { TETHER_MASTER_URL: desk.cable.url, TETHER_TOKEN: desk.token } });
  desk.cable.unplug();
  const killed = desk.masterPid();
  process.kill(killed, "SIGKILL");
  await expect.poll(desk.masterPid).not.toBe(killed);
  const alone = () => desk.tether(["wrap", "--plan", "Write the manual", "true"]);
  await expect
    .poll(alone)
    .toMatchObject({ code: 69, stderr: expect.stringContaining("coordinating through") });
});

test("a restart of PostgreSQL loses no hold", async () => {
  const { team, desk, laptop } = await openTeam({ ownPostgres: true });
  const a = await desk.agent("A");
  await a.edit(...FLOOR);
  const { later } = await (await laptop.agent("B")).edit(...CEIL);
  await team.postgres.restart();
  await expect.poll(async () => (await laptop.tether(["status"])).stdout).toContain("held by desk's");
  expect(laptop.read(CART)).toBe(SHOP[CART]);
  await a.finish();
  expect((await later).told).toContain('finished "A"');
});

test("a revoked token is cut off in the middle of a run", async () => {
  const { team, desk } = await openSmallTeam();
  const working = gate();
  const model = await desk.model([
    [statePlan(TOTAL), write(desk, "one.txt")],
    working.before([write(desk, "two.txt")]),
  ]);
  const run = startClaude(desk, model);
  await expect.poll(() => desk.read("one.txt")).toBe("written");
  await desk.tether(["team", "token", "revoke", "desk", "--database", team.databaseUrl]);
  working.open();
  expect(await run.ended).toMatchObject({ code: 77, stderr: expect.stringContaining("revoked") });
  expect(desk.read("two.txt")).toBeUndefined();
});
