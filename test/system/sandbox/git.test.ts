import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { findWorkspace } from "../../../src/system/workspace.ts";
import { confined, scratch } from "../../support/confined.ts";

const COMMIT =
  "pwd >>a && git status --short && git diff --stat >/dev/null && git add -A && git commit -qm Work";
const listing = (box) =>
  execFileSync("find", [".", "-name", "tether", "-prune", "-o", "-print"], {
    cwd: box.repo,
    encoding: "utf8",
  })
    .split("\n")
    .sort();

test("commits from the root, a subfolder and a linked worktree", async () => {
  const box = scratch({ files: { a: "", "sub/a": "" } });
  const linked = box.addWorktree("linked");
  for (const cwd of [box.repo, box.path("sub"), linked]) {
    const { sh } = await confined(box, "workspace-write", { cwd });
    expect(await sh(COMMIT)).toMatchObject({ exitCode: 0, output: " M a\n" });
    expect((await findWorkspace(cwd)).stateFolder).toBe(box.path(".git/tether"));
  }
  expect(box.git("rev-list", "--count", "main", "linked")).toBe("4\n");
  expect(box.git("status", "--short")).toBe("");
});

test("hidden files look unchanged to git, and are neither committed nor lost", async () => {
  const tracked = { ".env": "TRACKED=1\n", "a b/[x]/.env.test": "TEST=1\n", ".env.example": "KEY=\n" };
  const box = scratch({ files: { a: "", ".gitattributes": "* text=auto\n", ...tracked } });
  box.write(".env.local", "UNTRACKED=1\n");
  box.write(".tether/.gitignore", "*\n");
  for (const mode of ["read-only", "workspace-write"]) {
    const { sh } = await confined(box, mode);
    expect((await sh("git status --short; git diff; grep -rh =1 . --exclude-dir=.git")).output).toBe("");
  }
  const { sh } = await confined(box);
  const tidy = "echo x >>a; git reset -q --hard && touch b && git stash -qu && git clean -fdq";
  expect(await sh(`${tidy} && echo MORE= >>.env.example && git commit -qam Template`)).toMatchObject({
    exitCode: 0,
    output: "",
  });
  box.write(".env", "TRACKED=changed by the user\n");
  expect((await sh(COMMIT)).exitCode).toBe(0);

  expect(box.git("diff", "--name-only", "HEAD~2", "HEAD")).toBe(".env.example\na\n");
  expect(box.git("status", "--short")).toBe(" M .env\n?? .env.local\n");
  expect(box.read(".env")).toBe("TRACKED=changed by the user\n");
});

test("a change of the same size to a hidden file is still seen outside", async () => {
  const box = scratch({ files: { a: "", ".env": "A=1\n" } });
  box.write(".env", "A=2\n");
  fs.utimesSync(box.path(".env"), 1e9, 1e9);
  expect((await (await confined(box)).sh(COMMIT)).exitCode).toBe(0);
  expect(box.git("status", "--short")).toBe(" M .env\n");
});

test.each(["main", "linked"])("git's set-up cannot be changed from the %s worktree", async (which) => {
  const box = scratch();
  box.git("config", "extensions.worktreeConfig", "true");
  box.git("config", "core.hooksPath", "tools/hooks");
  box.git("config", "includeIf.onbranch:later.path", "../later.gitconfig");
  const linked = box.addWorktree("linked");
  const { sh } = await confined(box, "workspace-write", { cwd: which === "main" ? box.repo : linked });
  const common = box.path(".git");
  const changes = [
    "git config user.name other",
    "git config --worktree user.name other",
    "mv .git moved",
    "mv tools moved",
    "mkdir -p tools/hooks && touch tools/hooks/pre-commit",
    `mv ${common}/hooks ${common}/moved`,
    `mv ${common}/worktrees/linked ${common}/moved`,
    `mkdir -p ${common}/modules/new`,
    ...["commondir", "config.worktree", "worktrees/linked/commondir", "../later.gitconfig"].map(
      (file) => `echo >>${common}/${file}`,
    ),
    `echo >>${linked}/.git`,
  ];
  const script = changes.map((change) => `(${change}) 2>/dev/null && echo 'allowed: ${change}'`);
  expect((await sh(`${script.join("\n")}\necho tried`)).output).toBe("tried\n");
});

test("the last sandbox to close leaves the tree as it was", async () => {
  const box = scratch({ files: { ".env": "A=1\n" } });
  box.git("config", "core.hooksPath", "tools/hooks");
  for (const folder of [".git/hooks", ".git/info"]) fs.rmSync(box.path(folder), { recursive: true });
  const before = listing(box);
  const [first, second] = [await confined(box), await confined(box)];
  expect(box.git("status", "--short")).toBe("");
  first.close();
  expect(box.read(".git/commondir")).toBe(".\n");
  second.close();
  expect(listing(box)).toEqual(before);
});
