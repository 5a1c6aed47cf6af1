import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { treeState } from "../../../../src/system/git/tree-state.ts";
import { findWorkspace } from "../../../../src/system/workspace.ts";
import { scratch } from "../../../support/confined.ts";

const FILES = { a: "a\n", "dir/b": "b\n", ".gitignore": "*.log\n" };
const CONFLICT =
  "git checkout -qb side; echo 1 >a; git commit -qam 1; git checkout -q main; echo 2 >a; git commit -qam 2";

test.each([
  ["nothing", "true"],
  ["edits, new files and deletions", "echo x >a; echo y >'new\n*'; rm dir/b; echo z >ignored.log"],
  ["modes and links", "chmod +x a; ln -s nowhere link"],
  ["a file and a folder that trade places", "rm -r a dir; mkdir a; touch a/c dir"],
  ["a folder that becomes a link", "mv dir moved; ln -s moved dir"],
  ["what is staged", "touch forced.log c; git add -f forced.log; git add -N c; git rm -q --cached a"],
  ["a conflict", `${CONFLICT}; git merge side || true`],
  ["a nested repository", "git init -q sub; git -C sub commit -q --allow-empty -m 1; touch sub/dirty"],
  ["no commit and no index", "rm -rf .git; git init -q"],
  ["a sparse checkout", "git sparse-checkout set other; echo x >a"],
])("is git's own tree id after %s, and writes nothing", async (_, change) => {
  const box = scratch({ files: FILES });
  const sh = (script) =>
    execFileSync("sh", ["-ec", script], { cwd: box.repo, env: box.env, stdio: "pipe" }).toString();
  const gitFiles = () => sh("find .git -type f -exec cksum {} + | sort");
  sh(change);
  const before = gitFiles();
  const state = await treeState(await findWorkspace(box.repo));
  expect(gitFiles()).toBe(before);
  expect(`${state}\n`).toBe(sh("git add -A; git write-tree"));
});

test("a linked worktree has a state of its own", async () => {
  const box = scratch({ files: FILES });
  const linked = await findWorkspace(box.addWorktree("linked"));
  box.write("a", "changed");
  expect(`${await treeState(linked)}\n`).toBe(box.git("rev-parse", "HEAD^{tree}"));
});

test("outside git it follows the files, but not tether's own; a folder that has gone has none", async () => {
  const box = scratch({ files: FILES, git: false });
  const workspace = await findWorkspace(box.repo);
  const first = await treeState(workspace);
  box.write(".tether/log", "");
  expect(await treeState(workspace)).toBe(first);
  box.write("dir/b", "changed");
  expect(await treeState(workspace)).toMatch(new RegExp(`^(?!${first})[0-9a-f]{64}$`));
  fs.rmSync(box.repo, { recursive: true });
  expect(await treeState(workspace)).toBeNull();
});
