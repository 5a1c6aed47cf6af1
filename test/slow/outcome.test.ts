// A short form of `npm run bench:outcome`.
import { createTwoFilesPatch } from "diff";
import { expect, test } from "vitest";
import { landBatch } from "../../bench/outcome/batch.mjs";
import { landHistory } from "../../bench/outcome/chain.mjs";
import { longestChain } from "../../bench/outcome/history.mjs";
import { replay } from "../../bench/outcome/replay.mjs";

const BASE = { files: { "version.txt": "1\n", "old.txt": "old\n", "unused.txt": "unused\n" } };

/** A file with no content on one side is created or deleted. */
function change(path, before, after) {
  const [from, to] = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  return createTwoFilesPatch(from, to, before, after);
}

const RENAME = "diff --git a/old.txt b/new.txt\nrename from old.txt\nrename to new.txt\n";

const HISTORY = [
  { summary: "Release 2", changes: ["version.txt"], patch: change("version.txt", "1\n", "2\n") },
  { summary: "Rename a file", changes: ["old.txt", "new.txt"], patch: RENAME },
  { summary: "Release 3", changes: ["version.txt"], patch: change("version.txt", "2\n", "3\n") },
  {
    summary: "Replace what is unused",
    changes: ["unused.txt", "added.txt"],
    patch: change("unused.txt", "unused\n", "") + change("added.txt", "", "added\n"),
  },
  { summary: "Edit the renamed file", changes: ["new.txt"], patch: change("new.txt", "old\n", "new\n") },
  {
    summary: "Release 4, with the added file",
    changes: ["version.txt", "added.txt"],
    patch: change("version.txt", "3\n", "4\n") + change("added.txt", "added\n", "released\n"),
  },
];

const CLEAN = { failed: [], conflicting: [], isUpstream: true };

test("without tether, the commands that need an earlier one fail", async () => {
  const { failed, isUpstream } = await replay(HISTORY, BASE, { withTether: false, commits: true });
  expect(failed.map((line) => line.split(" ")[0])).toEqual(["commit-3", "commit-5", "commit-6"]);
  expect(isUpstream).toBe(false);
});

test("commands that start at once and commit leave branches that merge into upstream's tree", async () => {
  expect(await replay(HISTORY, BASE, { withTether: true, commits: true })).toMatchObject(CLEAN);
});

test("commands that commit nothing are landed as upstream's tree", async () => {
  expect(await replay(HISTORY, BASE, { withTether: true, commits: false })).toMatchObject(CLEAN);
});

test.each([true, false])("a history lands by itself as upstream's tree (tether: %s)", async (withTether) => {
  const outcome = await landHistory(HISTORY, BASE, { withTether, workSeconds: 0 });
  expect(outcome).toMatchObject({ failed: [], isUpstream: true });
});

test("the longest chain goes by shared paths", () => {
  expect(longestChain(HISTORY)).toBe(3);
});

test.each([true, false])("all of a batch but its bad branch lands (tether: %s)", async (withTether) => {
  const { missing } = await landBatch(BASE, { withTether, count: 3, bad: 2, gateSeconds: 0 });
  expect(missing).toEqual([2]);
});
