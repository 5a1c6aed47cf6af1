import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { names } from "../../../src/core/text.ts";
import { whyNotReadOnly } from "../../../src/session/shell/read-only.ts";
import { runs } from "../../support/fuzzing.ts";
import { isInstalled } from "../../support/programs.ts";
import { ACCEPTED } from "../../unit/session/shell/cases.ts";
import { awkArguments, scriptInFolder } from "./generated-scripts.ts";

const SET_UP = `set -e; git init -q; git config user.name Test; git config user.email test@example.com
  mkdir -p src/deep; printf 'two\\none\\n' | tee a.txt b.txt src/a.js src/b.js src/deep/c.js; echo '{"name":"x"}' > data.json
  tar -cf a.tar a.txt; gzip -c a.txt > a.gz; zip -q a.zip a.txt || true
  git add .; git commit -qm first; echo stashed >> a.txt; git stash -q; echo changed >> b.txt`;
const OPTION_NAMES = "touch -- -i -oout -delete --output=out src/-oout.txt";
const MISSING = names(
  "bc fd fdfind file free jq pgrep python3 rg strings timeout tree unzip uptime xxd",
).filter((program) => !isInstalled(program));
const AWKS = ["awk", "mawk", "original-awk", "busybox awk"].filter((awk) => isInstalled(names(awk)[0]));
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
  `awk '{ print > "out" }' a.txt`,
  `awk 'BEGIN { print 1system("touch out") }'`,
  "echo -oout | xargs sort a.txt",
  "echo 'a; touch out' | xargs -I{} sh -c 'echo {}'",
  "find src -name '?.js' -exec sh -c 'rm \"$1\"' _ {} \\;",
  "cd src; sort *.txt a.js",
  'for f in -oout; do sort "$f" a.txt; done',
  "xxd -ps a.txt out",
];

describe.each(["bash", "zsh"].filter(isInstalled))("in real %s", (shell) => {
  test("accepted commands leave the repository and the home folder unchanged", () => {
    const folder = createScratchFolder(shell);
    const before = snapshot(folder);
    for (const command of Object.values(ACCEPTED).flat()) {
      if (names(command).some((word) => MISSING.includes(word))) continue;
      expect(run(shell, folder, command), command).not.toBe(127);
      expect(snapshot(folder), command).toEqual(before);
    }
  });

  test("so do generated ones, among files that are named like options", () => {
    const folder = createScratchFolder(shell);
    expect(run(shell, folder, OPTION_NAMES)).toBe(0);
    const before = snapshot(folder);
    const accepted = scriptInFolder.filter((script) => isAccepted(script, folder));
    const property = fc.property(accepted, (script) => {
      run(shell, folder, script);
      expect(snapshot(folder)).toEqual(before);
    });
    // Once the folder has changed, every smaller script would fail too.
    fc.assert(property, { ...runs(200), endOnFailure: true });
  });

  test.for(WRITERS)("the refused %j does change the repository", (command, { skip }) => {
    skip(names(command).some((word) => MISSING.includes(word)));
    const folder = createScratchFolder(shell);
    run(shell, folder, OPTION_NAMES);
    expect(isAccepted(command, folder)).toBe(false);
    const before = snapshot(folder);
    run(shell, folder, command);
    expect(snapshot(folder)).not.toEqual(before);
  });
});

test("accepted awk programs write nothing in any installed awk", () => {
  const folder = createScratchFolder("sh");
  const before = snapshot(folder);
  const accepted = awkArguments.filter((args) => isAccepted(`awk ${args}`, folder));
  const property = fc.property(accepted, (args) => {
    run("sh", folder, AWKS.map((awk) => `${awk} ${args}`).join("\n"));
    expect(snapshot(folder)).toEqual(before);
  });
  fc.assert(property, { ...runs(40), endOnFailure: true });
});

function isAccepted(command: string, folder: string): boolean {
  const namesIn = (path: string): string[] | undefined => (existsSync(path) ? readdirSync(path) : undefined);
  return !whyNotReadOnly(command, { cwd: join(folder, "repository"), safeCommands: [], namesIn });
}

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
