// The short form of `npm run soak:landing`, and proof that each of its own checks can fail.
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { CHECKS } from "../../bench/landing-soak/checks.mjs";
import { LandingSoak } from "../../bench/landing-soak/soak.mjs";
import { judge } from "../../bench/soak/harness.mjs";

const SEED = 1;

async function openSoak() {
  const soak = await LandingSoak.open(SEED);
  onTestFinished(() => soak.close());
  return soak;
}

async function failedChecks(soak) {
  return Object.fromEntries(
    Object.entries(await judge(soak, CHECKS)).filter(([, found]) => found.length > 0),
  );
}

test("agents that land their tasks lose nothing to random kills", { timeout: 300_000 }, async () => {
  const soak = await openSoak();
  await soak.work(8, 4);
  await soak.settle();
  expect(await failedChecks(soak)).toEqual({});
  expect(soak.tally().tasks.landed).toBeGreaterThan(0);
});

test("every check fails on a tether that does not keep its promise", async () => {
  const soak = await openSoak();
  const { sandbox } = soak;
  await sandbox.tether(["master", "stop"]);
  // It runs the command where it is, with no worktree, and lands nothing.
  const command = `${sandbox.bin}/tether`;
  fs.renameSync(command, `${command}.real`);
  const script = `[ "$1" = wrap ] || exec tether.real "$@"; shift 6; "$@"; rm notes/lostx.txt`;
  sandbox.write(command, `#!/bin/sh\n${script}\n`, 0o755);
  const task = { sort: "plain", agent: "command", landsBy: "--land", resumes: 0, pauseMs: 0 };
  await soak.perform({ ...task, tag: "lostx", launches: [] });
  soak.tasks.push({ tag: "stuckx", launches: [{ kind: "shims", stderr: "held" }] });

  sandbox.write("migrations/twin.txt", "1\n");
  sandbox.commit();
  sandbox.git("rm", "migrations/twin.txt");
  sandbox.commit();
  sandbox.git("worktree", "add", "--detach", "../repo-tether-trial-0");
  for (const path of [".git/index.lock", "half-moved.txt"]) sandbox.write(path, "");

  const naming = (...texts) => expect.arrayContaining(texts.map((text) => expect.stringContaining(text)));
  expect(await failedChecks(soak)).toMatchObject({
    "main passed its gate wherever it was left": [`${sandbox.git("rev-parse", "main~").trim()} is red`],
    "no finished work lost or doubled": ["its branch lacks notes/lostx.txt of lostx"],
    "all work that nothing was wrong with landed": naming("lostx exited with 0"),
    "no worktree removed while in use": ["lostx, under its agent"],
    "nothing stuck": naming("stuckx never ended"),
    "no trial worktree, lock or half-moved checkout left": naming("trial-0", "index.lock", "half-moved.txt"),
  });
});
