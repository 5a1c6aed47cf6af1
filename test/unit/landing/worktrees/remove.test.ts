import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { removeLanded } from "../../../../src/landing/worktrees/remove.ts";
import { Branch } from "../../../support/branches.ts";
import { installed, manifest, newClone } from "../../../support/worktrees.ts";

const REMOVED = { worktree: "removed", branch: "removed", whyKept: null };

test("a landed worktree goes with its branch, and with what readying and tools put there", async () => {
  const { main, folder, open, remove } = newClone(
    {
      "package.json": manifest({ a: "1" }),
      ".gitignore": "node_modules\n.env*\nbuild\nlib\n*.log\n",
      ".worktreeinclude": ".env",
      "tether.yaml": "worktree_setup: touch .env.local",
    },
    { ...installed("a"), ".env": "A" },
  );
  const [x, deleted] = [await open("x"), await open("deleted")];
  x.write({ "build/a": "", "lib/a.js": "", "lib/a.d.ts": "", "a.log": "", ".tether/.gitignore": "*" });
  fs.rmSync(deleted.worktree, { recursive: true });
  expect(await remove(x, deleted)).toEqual({ x: REMOVED, deleted: REMOVED });
  expect(fs.readdirSync(folder)).toEqual(["main"]);
  expect([main.git("branch"), main.git("worktree", "list").split("\n").length]).toEqual(["* main", 1]);
  expect(main.read(".git/config")).not.toContain("[branch");
});

test("a worktree that holds any work, is locked or is in use is kept, with its branch", async () => {
  const { main, workspace, open, remove } = newClone({ ".worktreeinclude": ".env" }, { ".env": "A" });
  const x = await open("x");
  const tip = main.git("rev-parse", "x");
  const expectKept = async (why) =>
    expect((await remove({ name: "x", tip })).x).toEqual({
      worktree: "kept",
      branch: "kept",
      whyKept: expect.stringContaining(why),
    });

  const running = await removeLanded(workspace, [{ branch: "x", tip }]);
  expect(running.get("x").whyKept).toContain("a command is running");
  x.write({ ".env": "edited", "notes/idea.md": "", ".env.test": "" });
  await expectKept("someone's work: .env, .env.test, notes/idea.md");
  x.write({ f: "hidden" }).git("update-index", "--assume-unchanged", "f");
  await expectKept("not to look for changes in f");
  x.write({ new: "" }).git("config", "status.showUntrackedFiles", "no");
  await expectKept("uncommitted changes: new");
  x.git("worktree", "lock", ".");
  await expectKept("it is locked");
  const shell = spawn("cat", { cwd: x.path("notes") });
  onTestFinished(() => void shell.kill());
  await once(shell, "spawn");
  await expectKept(`cat (process ${shell.pid}) is working in it`);
  x.commit();
  await expectKept("the branch has changed");
});

test("the one worktree that has a landed dependency installed stays, until the main checkout has it too", async () => {
  const { main, workspace, open } = newClone({ "package.json": manifest({}), ".gitignore": "node_modules" });
  const landed = [];
  for (const branch of ["x", "y"]) {
    (await open(branch)).write({ "package.json": manifest({ a: "1" }), ...installed("a") }).commit();
    landed.push({ branch, tip: main.git("rev-parse", branch) });
  }
  main.git("merge", "x");
  const remove = () => removeLanded(workspace, landed, { exceptPid: process.pid, keepsOnlyInstall: true });
  const first = await remove();
  expect([first.get("x"), first.get("y").whyKept]).toEqual([
    REMOVED,
    expect.stringContaining("only it has a"),
  ]);
  main.write(installed("a"));
  expect((await remove()).get("y")).toEqual(REMOVED);
});

test("a folder that people also fill by hand is a tool's only beside that tool's file", async () => {
  const { open, remove } = newClone({ ".gitignore": "out\nbin\n", "app/App.csproj": "" });
  const x = await open("x");
  x.write({ "out/report.csv": "", "bin/deploy": "", "app/bin/App.dll": "" });
  expect((await remove(x)).x.whyKept).toMatch(/someone's work: bin\/deploy, out\/report.csv$/);
});

test("a note or a script in a build's folder keeps the worktree, and what the build put there does not", async () => {
  const { open, remove } = newClone({ ".gitignore": "dist\nbuild\n", "package.json": "{}", "README.md": "" });
  const built = {
    "dist/main.js": "",
    "dist/README.md": "",
    "dist/main.js.LICENSE.txt": "",
    "build/a/b.py": "",
  };
  const [x, y] = [await open("x"), await open("y")];
  x.write({ ...built, "dist/NOTES.md": "", "build/deploy.sh": "" });
  expect(await remove(x, y.write(built))).toMatchObject({
    x: { whyKept: expect.stringMatching(/someone's work: build\/deploy.sh, dist\/NOTES.md$/) },
    y: REMOVED,
  });
});

test("a repository that was committed inside a worktree keeps it, as the branch has none of its files", async () => {
  const { open, remove } = newClone();
  const x = await open("x");
  Branch.init(x.worktree, { inner: "" });
  expect((await remove(x.commit())).x.whyKept).toBe("main in it is a repository of its own");
});

test("what tether did not make stays, and so does the base branch", async () => {
  const { main, open, remove } = newClone();
  main.git("branch", "mine");
  const [mine, ours] = [await open("mine"), await open("ours")];
  ours.git("branch", "--move", "renamed");
  await open("original");
  main.git("branch", "--copy", "original", "copy");
  const results = await remove(main, main.branch("by-hand"), mine, { name: "renamed" }, { name: "copy" });
  expect(results).toMatchObject({
    main: { worktree: "kept", branch: "kept" },
    "by-hand": { worktree: "kept", branch: "kept" },
    mine: { worktree: "removed", branch: "kept" },
    renamed: REMOVED,
    copy: { worktree: "none", branch: "kept" },
  });
});

test("a branch that git will not delete stops no other", async () => {
  const { main, open, remove } = newClone();
  const opened = [await open("locked"), await open("free")];
  main.write({ ".git/refs/heads/locked.lock": "" });
  expect(await remove(...opened)).toMatchObject({ locked: { branch: "kept" }, free: REMOVED });
});
