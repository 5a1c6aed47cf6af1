// The short form of `npm run soak`, and proof that each of its checks can fail.
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { CHECKS } from "../../bench/soak/checks.mjs";
import { judge } from "../../bench/soak/harness.mjs";
import { Soak } from "../../bench/soak/soak.mjs";
import { loadSqlite } from "../../src/store/sqlite.ts";

const SEED = 1;
const SECONDS = 5;

async function openSoak() {
  const soak = await Soak.open(SEED);
  onTestFinished(() => soak.close());
  return soak;
}

async function failedChecks(soak) {
  return Object.fromEntries(
    Object.entries(await judge(soak, CHECKS)).filter(([, problems]) => problems.length > 0),
  );
}

test("twenty agents lose nothing to random kills", { timeout: 300_000 }, async () => {
  const soak = await openSoak();
  await soak.work(SECONDS);
  await soak.settle();
  expect(await failedChecks(soak)).toEqual({});
  const { kills, work } = soak.tally();
  for (const count of [...Object.values(kills), work.changes, work.wrecks, work.holds, work.observations])
    expect(count).toBeGreaterThan(0);
});

test("every check fails on a tether that does not keep its promise", async () => {
  const soak = await openSoak();
  const { sandbox, agents } = soak;
  const perform = (index, pauseMs) => {
    const task = { kind: "command", tag: `task${index}x`, planned: ["basket"], mayWait: true, pauseMs };
    return soak.perform(task, agents[index].worktree);
  };
  await perform(0, 0);
  await soak.settle();
  expect(await failedChecks(soak)).toEqual({});

  const command = `${sandbox.bin}/tether`;
  fs.renameSync(command, `${command}.real`);
  const wrapWith = (script) => {
    fs.rmSync(command, { force: true });
    sandbox.write(command, `#!/bin/sh\n[ "$1" = wrap ] || exec tether.real "$@"\n${script}\n`, 0o755);
  };
  wrapWith('shift 5; exec "$@"');
  await Promise.all([perform(1, 2000), perform(2, 2000)]);
  for (const erasure of [":", "git clean -fdq"]) await soak.wrecks.start(erasure).run.ended;
  wrapWith("exit 69");
  await perform(3, 0);
  wrapWith("exec sleep 600");
  void perform(4, 0);
  await expect.poll(() => soak.running).toHaveLength(1);
  new (loadSqlite())(sandbox.path(".git/tether/tether.db"))
    .exec(`
      DELETE FROM sessions;
      DROP TRIGGER log_is_not_updated; UPDATE log SET message = 'edited';
      PRAGMA ignore_check_constraints = ON; INSERT INTO concepts VALUES ('broken', 'not JSON')`)
    .close();

  const naming = (text) => expect.arrayContaining([expect.stringMatching(text)]);
  expect(await judge(soak, CHECKS)).toEqual({
    "no change without continue": naming("task1x changed basket after no verdict"),
    "no two colliding tasks at work together": naming("task[12]x changed basket under command task[12]x"),
    "no acknowledged record lost": naming("task0x: its completion"),
    "no waiter stuck": naming("task4x never ended"),
    "every task that was left alone did its work": naming("task3x exited with 69"),
    "no process left behind": naming(String(soak.running[0].run.pid)),
    "no erased work lost": ["wreck0x in wreck0x.txt"],
    "PRAGMA integrity_check": naming("concepts"),
    "tether log --verify": naming("not sound"),
  });
});
