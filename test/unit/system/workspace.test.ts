import { mkdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { findWorkspace, mainCheckout } from "../../../src/system/workspace.ts";
import { newSandbox } from "../../support/acting.ts";

test("a linked worktree shares its clone's folder, and knows the main checkout", async () => {
  const sandbox = newSandbox();
  const side = sandbox.addWorktree("side");
  const workspace = await findWorkspace(`${side}/src`);
  expect(workspace).toEqual({ worktree: side, stateFolder: sandbox.path(".git/tether") });
  expect(mainCheckout(workspace)).toBe(sandbox.repo);
});

test("a stray, empty .git folder does not make a repository", async () => {
  const sandbox = newSandbox({ git: false });
  mkdirSync(`${sandbox.root}/.git`);
  expect(await findWorkspace(sandbox.repo)).toMatchObject({ stateFolder: sandbox.path(".tether") });
});

test("a worktree that has lost its clone is an error, and gets no database of its own", async () => {
  const sandbox = newSandbox();
  const side = sandbox.addWorktree("side");
  rmSync(sandbox.path(".git/worktrees"), { recursive: true });
  await expect(findWorkspace(side)).rejects.toThrow("git cannot find the worktree");
});
