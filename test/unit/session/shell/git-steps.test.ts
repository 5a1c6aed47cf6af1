import { expect, test } from "vitest";
import { findGitUse } from "../../../../src/session/shell/git-steps.ts";

const ALIASES = new Map([
  ["ci", "commit"],
  ["wip", "!git add -A && git ci -m wip"],
  ["loop", "loop"],
]);

function describeStep({ kind, pathspecs, withStaged, base, tip }) {
  if (kind === "rewrite") return `rewrite ${base}..${tip}`;
  return [kind, ...(withStaged ? ["staged"] : []), ...pathspecs].join(" ");
}

test.each([
  [`git commit -m "$(cat <<'EOF'\nAdd -a\nEOF\n)"`, "commit staged"],
  ["git commit -uall -m -a", "commit staged"],
  ["git commit --amend --only --no-edit", "rewrite HEAD^@..HEAD; commit"],
  ["git commit --dry-run -a; git add -n .; git add -p a.js", ""],
  ["git diff --name-only | xargs git add", "stage :/"],
  ["cd $x && git add a.js", "stage :(top,glob)**/a.js :(top,glob)**/a.js/**"],
  ["git reset HEAD a.js; git restore --staged $x", "unstage HEAD a.js; unstage"],
  ["git rebase --onto main old topic", "rewrite old..topic"],
  ["git rebase --abort; git pull --no-rebase; git merge --abort", ""],
  ["git pull --rebase", "rewrite null..HEAD"],
  ["git update-ref HEAD HEAD~", "rewrite HEAD~..HEAD"],
  ["git checkout -B main origin/main", "rewrite origin/main..main"],
  ["git revert HEAD; git merge --continue", "commit; commit staged"],
  ["git ci -a", "commit staged :/"],
  ["git wip; git loop", "stage :/; commit staged"],
])("the steps of %s", (command, steps) => {
  expect(findGitUse(command, "/repo", {}, ALIASES).steps.map(describeStep).join("; ")).toBe(steps);
});

test.each([
  ["git checkout -b topic", "topic", true],
  ["git branch -m topic", "topic", true],
  ["git switch -", null, true],
  ["git checkout topic -- a.js", "topic", false],
  ["git branch topic", "topic", false],
])("whether %s switches to %s", (command, branch, switches) => {
  expect(findGitUse(command, "/repo").switchesTo.includes(branch)).toBe(switches);
});
