import fs from "node:fs";
import { expect, test } from "vitest";
import { listOwnWorktrees } from "../../../../src/landing/worktrees/records.ts";
import { openTrialWorktree } from "../../../../src/landing/worktrees/trial.ts";
import { listWorktrees } from "../../../../src/system/git/worktree-list.ts";
import { loadSettings } from "../../../../src/system/settings/settings.ts";
import { Branch } from "../../../support/branches.ts";
import { installed, manifest, newClone } from "../../../support/worktrees.ts";

async function openTrial({ workspace, main }, branch = "main") {
  const commit = main.git("rev-parse", branch);
  const trial = await openTrialWorktree(
    workspace,
    await loadSettings(workspace),
    commit,
    new AbortController().signal,
  );
  return { trial, tree: new Branch("trial", trial.root), commit };
}

test("a trial is ready, runs no hook, and is in no listing; nothing is left of it or of a killed one", async () => {
  const clone = newClone(
    { ".worktreeinclude": ".env", "tether.yaml": "worktree_setup: cp f build" },
    { ".env": "A" },
  );
  const { main, workspace, folder } = clone;
  main.write({ ".git/hooks/post-checkout": `#!/bin/sh\ntouch ${folder}/hooked` }, 0o755);
  await openTrial(clone);
  const { trial, tree } = await openTrial(clone);
  expect([tree.read(".env"), tree.read("build"), trial.notes]).toEqual(["A", "1\n", []]);
  expect(trial.env.TETHER_PORT).toMatch(/^\d{4}0$/);
  expect([await listOwnWorktrees(workspace), listWorktrees(main.path(".git")).length]).toEqual([[], 1]);

  await trial.close();
  expect(main.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(fs.readdirSync(folder)).toEqual(["main"]);
  // The trash is emptied by a process of its own.
  await expect.poll(() => fs.readdirSync(main.path(".git/tether/trash"))).toEqual([]);
});

test("a switch leaves nothing that a gate wrote, and copies dependencies only when it must", async () => {
  const clone = newClone({ "package.json": manifest({ a: "1" }) }, installed("a"));
  const { trial, tree, commit } = await openTrial(clone);
  const copiedAt = () => fs.statSync(tree.path("node_modules/a"), { bigint: true }).ctimeNs;
  const first = copiedAt();
  tree.write({ f: "changed", "build/out": "", new: "" });
  await trial.switchTo(commit);
  expect([tree.git("status", "--short", "--ignored"), copiedAt()]).toEqual(["!! node_modules/", first]);

  tree.write({ "node_modules/a/generated": "" });
  await trial.switchTo(commit);
  expect(fs.readdirSync(tree.path("node_modules/a"))).toEqual(["package.json"]);

  const adds = clone.main.branch("adds").commit({ "package.json": manifest({ b: "1" }) });
  await trial.switchTo(adds.git("rev-parse", "HEAD"));
  expect(trial.notes).toEqual([expect.stringMatching(/^not installed in .*: b\. /)]);
  await trial.switchTo(adds.write(installed("b")).git("rev-parse", "HEAD"));
  expect([fs.readdirSync(tree.path("node_modules")), trial.notes]).toEqual([["b"], []]);
});

test("submodules come from the main checkout, and a commit made in one reaches the trial and is not removed", async () => {
  const clone = newClone();
  const { main } = clone;
  const library = newClone({ lib: "1" }).main;
  main.git("-c", "protocol.file.allow=always", "submodule", "add", library.worktree, "vendor/lib");
  const x = await (main.commit() && clone.open("x"));
  const inner = new Branch("lib", x.path("vendor/lib"));
  expect([inner.read("lib"), inner.git("remote", "get-url", "origin"), x.status()]).toEqual([
    "1",
    library.worktree,
    [],
  ]);

  inner
    .write({ lib: "2" })
    .git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-am", "Two");
  x.commit();
  const { trial, tree } = await openTrial(clone, "x");
  expect(tree.read("vendor/lib/lib")).toBe("2");
  await trial.switchTo(main.git("rev-parse", "HEAD"));
  expect(tree.read("vendor/lib/lib")).toBe("1");
  expect((await clone.remove(x)).x.whyKept).toContain("its submodule vendor/lib has commits");
  expect((await clone.remove(await clone.open("untouched"))).untouched.worktree).toBe("removed");
});
