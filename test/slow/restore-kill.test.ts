// The master is killed at each step of putting work back.
import fs from "node:fs";
import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { startBareAgent } from "../support/bare-agent.ts";
import { scriptOf } from "../support/erasing.ts";

const FILES = ["one.txt", "two.txt", "three.txt"];

/** Preloaded into a master. While `trigger` exists, its nth rename of a file in the worktree is the last thing but one that it does. */
const dying = (trigger, nth, when) => `
const fs = require("node:fs");
const { renameSync } = fs;
let left = ${nth};
fs.renameSync = (from, to) => {
  const dies = !to.includes("/.git/") && fs.existsSync(${JSON.stringify(trigger)}) && --left === 0;
  if (!dies || "${when}" === "after") renameSync(from, to);
  if (dies) fs.rmSync(${JSON.stringify(trigger)}), process.kill(process.pid, "SIGKILL");
};
require("node:module").syncBuiltinESMExports();
`;

test.each([
  ["before", 1],
  ["before", 2],
  ["after", 3],
])("a kill %s file %i is written loses nothing, and the next master finishes", async (when, nth) => {
  const sandbox = newSandbox({ files: Object.fromEntries(FILES.map((path) => [path, "old\n"])) });
  const trigger = sandbox.write(`${sandbox.root}/trigger`, "");
  const preload = sandbox.write(`${sandbox.root}/dying.cjs`, dying(trigger, nth, when));
  const master = sandbox.start(["node", "--require", preload, `${sandbox.bin}/tether`, "master", "run"]);
  await expect.poll(() => master.stdout).not.toBe("");
  const [a, b] = [await startBareAgent(sandbox, "A"), await startBareAgent(sandbox, "B")];
  for (const path of FILES) await a.edit(path, "old", "old\nA's");

  const erasing = b.shell(scriptOf(sandbox, "git checkout -q .; echo B >> two.txt"));
  expect(await master.ended).toMatchObject({ signal: "SIGKILL" });
  let { told } = await erasing;
  await expect.poll(async () => (told += (await b.read()).told)).toContain("put back");
  expect(FILES.map((path) => sandbox.read(path))).toEqual(["old\nA's\n", "old\nA's\nB\n", "old\nA's\n"]);
  expect(fs.readdirSync(sandbox.repo).sort()).toEqual([".git", ".tether", ...FILES].sort());
  expect((await a.read()).told).toContain("put back");
});
