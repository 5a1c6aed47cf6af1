import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { isReadOnlyCommand } from "../../../src/core/shell/read-only.ts";
import { runs } from "../../support/fuzzing.ts";
import { isInstalled } from "../../support/programs.ts";
import { ACCEPTED } from "./cases.ts";
import { scriptInFolder } from "./generated-scripts.ts";

const SET_UP = `set -e; git init -q; git config user.name Test; git config user.email test@example.com
  mkdir src; printf 'two\\none\\n' | tee a.txt b.txt src/a.js src/b.js; echo '{"name":"x"}' > data.json
  git add .; git commit -qm first; echo stashed >> a.txt; git stash -q; echo changed >> b.txt`;
const WRITERS = [
  "ls > out",
  "sort -o a.txt a.txt",
  "uniq a.txt out",
  "sed -n 'w out' a.txt",
  "find . -name a.txt -delete",
  "echo $(touch out)",
  "git diff --output=out",
  "git branch new",
  "git config a.b --get",
];

describe.each(["bash", "zsh"].filter(isInstalled))("in real %s", (shell) => {
  test("accepted commands leave the repository and the home folder unchanged", () => {
    const missing = ["file", "jq", "rg", "tree"].filter((program) => !isInstalled(program));
    const folder = createScratchFolder(shell);
    const before = snapshot(folder);
    for (const command of Object.values(ACCEPTED).flat()) {
      if (missing.some((program) => command.startsWith(`${program} `))) continue;
      expect(run(shell, folder, command), command).not.toBe(127);
      expect(snapshot(folder), command).toEqual(before);
    }
  });

  test("so do generated ones, among files that are named like options", () => {
    const folder = createScratchFolder(shell);
    expect(run(shell, folder, "touch -- -i -oout -delete --output=out")).toBe(0);
    const before = snapshot(folder);
    const accepted = scriptInFolder.filter((script) => isReadOnlyCommand(script));
    const property = fc.property(accepted, (script) => {
      run(shell, folder, script);
      expect(snapshot(folder)).toEqual(before);
    });
    // Once the folder has changed, every smaller script would fail too.
    fc.assert(property, { ...runs(150), endOnFailure: true });
  });

  test.each(WRITERS)("the refused %j does change the repository", (command) => {
    const folder = createScratchFolder(shell);
    const before = snapshot(folder);
    run(shell, folder, command);
    expect(snapshot(folder)).not.toEqual(before);
    expect(isReadOnlyCommand(command)).toBe(false);
  });
});

function createScratchFolder(shell: string): string {
  const folder = mkdtempSync(join(tmpdir(), "tether-shell-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const name of ["home", "repository"]) mkdirSync(join(folder, name));
  expect(run(shell, folder, SET_UP)).toBe(0);
  return folder;
}

function run(shell: string, folder: string, command: string): number | null {
  const env = { PATH: process.env.PATH, HOME: join(folder, "home"), GIT_CONFIG_NOSYSTEM: "1" };
  const cwd = join(folder, "repository");
  const { status, error } = spawnSync(shell, ["-c", command], { cwd, env, stdio: "ignore", timeout: 30_000 });
  if (error) throw error;
  return status;
}

/** Every entry's mode and content, but for the index, whose cached timestamps `git status` refreshes. */
function snapshot(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return Object.fromEntries(
    paths
      .filter((path) => !path.endsWith(".git/index"))
      .map((path) => {
        const stats = statSync(join(folder, path));
        return [path, `${stats.mode} ${stats.isFile() ? readFileSync(join(folder, path), "base64") : ""}`];
      }),
  );
}
