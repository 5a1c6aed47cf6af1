import fs from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { MergeCheck } from "../../../../src/master/edits/merging.ts";
import { conflictingFiles } from "../../../../src/system/git/merge-trial.ts";
import { withScratchStore } from "../../../../src/system/git/scratch-store.ts";
import { Branch, PLAIN_GIT } from "../../../support/branches.ts";
import { folderOf } from "../../../support/scratch-folder.ts";

beforeEach(() => {
  for (const [name, value] of Object.entries(PLAIN_GIT)) vi.stubEnv(name, value);
});
afterEach(() => vi.unstubAllEnvs());

const file = (first, last = "last") => ({ "a.txt": `${first}\n1\n2\n3\n${last}\n` });

/** `child` has taken in a snapshot of the first line as `parent` has it, uncommitted. */
async function stack() {
  const root = folderOf();
  const main = Branch.init(root, file("first"));
  const [parent, child] = [main.branch("parent").write(file("parent's")), main.branch("child")];
  const takeIn = (branch) => branch.sync({ add: [parent.work("a.txt")] });
  await takeIn(child);

  /** Whether an edit in `ours` would be held by the work in `theirs`. */
  async function isHeld(ours, { "a.txt": text }, { worktree, name }) {
    const after = join(root, "draft");
    fs.writeFileSync(after, text);
    const edit = { worktree: ours.worktree, path: "a.txt", before: null, after, claims: [] };
    const other = { worktree, branch: name, createdAt: Date.now() };
    const work = { other, against: "work", footprints: [{ worktree, path: "a.txt" }], edits: [] };
    const overlaps = await withScratchStore(main.path(".git"), (scratch) =>
      new MergeCheck(scratch, ours.worktree, [edit], false).against(work),
    );
    for (const { evidence } of overlaps) expect(evidence).toContain("cannot merge");
    return overlaps.length > 0;
  }
  return { main, parent, child, takeIn, isHeld };
}

test("a file is not in conflict for having the same text as one that is", async () => {
  const main = Branch.init(folderOf(), { a: "a\n", b: "b\n" });
  const sideOf = (name, files) => {
    main.branch(name).write(files).commit();
    return { commit: name, files: Object.keys(files) };
  };
  const [ours, theirs] = [sideOf("ours", { a: "Y\n", b: "Y\n" }), sideOf("theirs", { a: "X\n" })];
  const found = await withScratchStore(main.path(".git"), (scratch) =>
    conflictingFiles(scratch, main.worktree, ours, theirs),
  );
  expect(found).toEqual(["a"]);
});

test("a parent and its child each change the lines taken in, until both have", async () => {
  const { parent, child, isHeld } = await stack();
  expect(await isHeld(child, file("child's"), parent)).toBe(false);
  expect(await isHeld(parent, file("parent's second"), child)).toBe(false);
  parent.commit();
  expect(await isHeld(child, file("child's"), parent)).toBe(false);
  child.write(file("child's"));
  expect(await isHeld(parent, file("parent's second"), child)).toBe(true);
  expect(await isHeld(parent, file("first"), child)).toBe(true);
});

test("siblings merge from the earlier of their scratch, and from a squash of it", async () => {
  const { main, parent, child, takeIn, isHeld } = await stack();
  parent.write(file("parent's", "parent's last"));
  const sibling = main.branch("sibling");
  await takeIn(sibling);
  expect(await isHeld(child, file("child's"), sibling)).toBe(false);
  expect(await isHeld(sibling, file("sibling's", "sibling's last"), child)).toBe(false);
  expect(await isHeld(child, file("parent's", "child's last"), sibling)).toBe(true);
  expect(await isHeld(child, file("child's"), main.squash(parent.commit()))).toBe(false);
});

test("what was taken in counts after the user's rebase, and not after a reset", async () => {
  const { main, parent, child, isHeld } = await stack();
  main.commit({ "b.txt": "b\n" });
  child.git("rebase", "main");
  expect(await isHeld(child, file("child's"), parent)).toBe(false);
  child.git("reset", "--hard", "main");
  expect(await isHeld(child, file("child's"), parent)).toBe(true);
});
