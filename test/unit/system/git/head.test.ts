import fs from "node:fs";
import { expect, test } from "vitest";
import { currentBranch } from "../../../../src/system/git/head.ts";
import { newSandbox } from "../../../support/acting.ts";

test.each([
  ["on a branch", ["switch -c topic/é"], "topic/é"],
  ["on a packed branch", ["pack-refs --all"], "main"],
  ["on a branch with no commit", ["switch --orphan fresh"], "fresh"],
  [
    "on an alias",
    ["symbolic-ref refs/heads/trunk refs/heads/main", "symbolic-ref HEAD refs/heads/trunk"],
    "main",
  ],
  ["detached", ["switch --detach"], null],
])("the branch is as git has it when HEAD is %s", async (_name, commands, branch) => {
  const sandbox = newSandbox();
  for (const command of commands) sandbox.git(...command.split(" "));
  expect(await currentBranch(sandbox.repo)).toBe(branch);
});

test("so it is when HEAD is a link, in a linked worktree, and outside git", async () => {
  const sandbox = newSandbox();
  const linked = sandbox.addWorktree("linked");
  fs.rmSync(sandbox.path(".git/HEAD"));
  fs.symlinkSync("refs/heads/main", sandbox.path(".git/HEAD"));
  const branches = await Promise.all([sandbox.repo, linked, sandbox.home].map(currentBranch));
  expect(branches).toEqual(["main", "linked", null]);
});
