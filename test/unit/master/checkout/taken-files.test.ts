import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findTakenFiles } from "../../../../src/master/checkout/taken-files.ts";
import { findGitUse } from "../../../../src/session/shell/git-steps.ts";
import { uncommittedFiles } from "../../../../src/system/git/commits.ts";
import { newSandbox } from "../../../support/acting.ts";
import { runs } from "../../../support/fuzzing.ts";

const DIRTY =
  "git reset -q --hard start; echo 2 | tee a.js b.md d/c.js new.js d/new.md >/dev/null; git add b.md";
const paths = fc.constantFrom(".", "d", "a.js", "*.js", "'*.js'", "d/*", ". ':!d'", "':/a.js' b.md");
const staging = fc.oneof(
  fc.tuple(fc.constantFrom("add", "add -u", "reset -q --"), paths).map((words) => words.join(" ")),
  fc.constantFrom("add -A", "add -u", "reset -q", "-C d add .", "restore --staged b.md"),
);
const committing = fc.constantFrom("", "-a", "a.js", "-i a.js", "-- d");

test("the files that a command is found to take are those that git commits", async () => {
  const sandbox = newSandbox({ files: { "a.js": "1", "b.md": "1", "d/c.js": "1" } });
  const { repo: cwd, env } = sandbox;
  const sh = (script) => execFileSync("sh", ["-c", script], { cwd, env, encoding: "utf8", stdio: "pipe" });
  sh("git tag start; git config user.name U; git config user.email u@example.com");
  const property = fc.asyncProperty(fc.array(staging, { maxLength: 3 }), committing, async (steps, last) => {
    const command = [...steps, `commit -q --allow-empty -m x ${last}`, "reset -q"]
      .map((step) => `git ${step}`)
      .join("; ");
    sh(DIRTY);
    const { tree, index } = await findTakenFiles(findGitUse(command, cwd).steps, await uncommittedFiles(cwd));
    const committed = sh(`{ ${command}; } >/dev/null; git diff --name-only start HEAD`);
    expect([...tree, ...index].sort()).toEqual(committed.split("\n").filter(Boolean));
  });
  await fc.assert(property, runs(15));
});
