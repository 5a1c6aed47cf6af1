import fs from "node:fs";
import { expect, test } from "vitest";
import { listOwnWorktrees } from "../../../../src/landing/worktrees/records.ts";
import { loadSettings } from "../../../../src/system/settings/settings.ts";
import { newClone } from "../../../support/worktrees.ts";

test("names opened at once get a folder and ports each, and one name gets one", async () => {
  const { main, workspace, folder, open } = newClone({}, { "../main-taken/mine": "kept" });
  main.git("checkout", "-qb", "other");
  main.commit({ f: "2\n" }).git("config", "branch.autoSetupMerge", "always");
  const opened = await Promise.all(["feat/x", "feat-x", "Feat-x", "taken", "taken"].map(open));

  const worktrees = await listOwnWorktrees(workspace);
  expect(worktrees).toMatchObject(Array(4).fill({ ownsBranch: true, isRunning: true }));
  expect(new Set(worktrees.map(({ root }) => root)).size).toBe(4);
  expect(new Set(worktrees.map(({ port }) => Math.floor(port / 10))).size).toBe(4);
  expect(opened.slice(3).map(({ worktree }) => worktree)).toEqual(Array(2).fill(`${folder}/main-taken-2`));
  expect(opened.map((each) => each.read("f"))).toEqual(Array(5).fill("1\n"));
  expect(opened[0].git("status", "--short", "--branch")).toBe("## feat/x");
});

test("a name that cannot have a worktree is refused, and nothing is made", async () => {
  const { main, folder, open } = newClone();
  main.branch("by-hand");
  main.git("update-ref", "refs/remotes/origin/main", "HEAD");
  const state = () => [main.git("for-each-ref"), main.git("worktree", "list"), fs.readdirSync(folder)];
  const before = state();
  for (const name of ["", "a b", "-x", "HEAD", "@", "@{-1}", "../up"])
    await expect(open(name)).rejects.toThrow("cannot be the name of a branch");
  await expect(open("main")).rejects.toThrow("is the base branch");
  await expect(open("origin/main")).rejects.toThrow("is a remote's branch");
  await expect(open("by-hand")).rejects.toThrow(`is checked out in ${folder}/by-hand`);
  await expect(open("by-hand/x")).rejects.toThrow("git cannot make the branch");
  main.write({ "tether.yaml": "worktree_dir: f/x" });
  await expect(open("fine")).rejects.toThrow();
  expect(state()).toEqual(before);
});

test("an existing branch is used as it is, and one that only origin has is tracked", async () => {
  const { main, workspace, open } = newClone();
  main.git("remote", "add", "origin", main.worktree);
  main.git("branch", "mine");
  main.git("update-ref", "refs/remotes/origin/theirs", "HEAD");
  main.commit({ f: "2\n" });
  const [mine, theirs] = [await open("mine"), await open("theirs")];
  expect([mine.read("f"), theirs.read("f")]).toEqual(["1\n", "1\n"]);
  expect(theirs.git("status", "--short", "--branch")).toBe("## theirs...origin/theirs");
  expect((await listOwnWorktrees(workspace)).map(({ ownsBranch }) => ownsBranch)).toEqual([false, true]);
});

test("a worktree that was deleted by hand is made again, with its commits", async () => {
  const { open } = newClone();
  const first = (await open("x")).commit({ f: "2\n" });
  fs.rmSync(first.worktree, { recursive: true });
  expect(await open("x")).toEqual(first);
  expect(first.read("f")).toBe("2\n");
});

test("what a kill left half made is finished", async () => {
  const { main, folder, open } = newClone({ ".worktreeinclude": ".env" }, { ".env": "A" });
  const root = `${folder}/half`;
  main.git(
    "worktree",
    "add",
    "--no-checkout",
    "--lock",
    "--reason=tether is making it for:x",
    "-b",
    "x",
    root,
  );
  main.write({ ".git/worktrees/half/index.lock": "", "../half/.tether-copy-left/0": "part" });
  await open("x");
  expect(fs.readdirSync(root).sort()).toEqual([".env", ".git", ".gitignore", ".worktreeinclude", "f"]);
  expect(main.git("worktree", "list", "--porcelain")).not.toContain("locked");
});

test("a failed setup is run again by the next opening, and a finished one is not", async () => {
  const { main, open } = newClone({
    "tether.yaml": "worktree_setup: [echo $TETHER_PORT >> .env, cat ../main/ok]",
  });
  await expect(open("x")).rejects.toThrow(/`cat ..\/main\/ok` exited with 1.*No such file/s);
  main.write({ ok: "" });
  await open("x");
  expect((await open("x")).read(".env")).toMatch(/^(\d{4}0\n)\1$/);
});

test("worktree_dir may start at home, or lie in the repository without showing there", async () => {
  const { main, folder, open } = newClone({ "tether.yaml": "worktree_dir: trees[1]" });
  expect((await open("x")).worktree).toBe(main.path("trees[1]/x"));
  expect(main.status()).toEqual([]);
  main.write({ "tether.yaml": "worktree_dir: ~/all" });
  expect((await open("y")).worktree).toBe(`${folder}/all/y`);
});

test("settings that are not committed count in the worktree, and do not show there", async () => {
  const { main, workspace, open } = newClone({}, { "tether.yaml": "verify: first" });
  const gatesIn = async ({ worktree }) => (await loadSettings({ ...workspace, worktree })).gates;
  const untracked = await open("untracked");
  expect([await gatesIn(untracked), untracked.status()]).toEqual([["first"], []]);
  main.commit().write({ "tether.yaml": "verify: second" });
  expect(await gatesIn(await open("modified"))).toEqual(["second"]);
});

test("the post-checkout hook runs as it does for `git worktree add`", async () => {
  const { main, open } = newClone();
  main.write({ ".git/hooks/post-checkout": '#!/bin/sh\necho "$@" > .env' }, 0o755);
  expect((await open("x")).read(".env")).toBe(`${"0".repeat(40)} ${main.git("rev-parse", "HEAD")} 1\n`);
});
