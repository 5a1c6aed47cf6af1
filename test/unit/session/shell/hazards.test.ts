import { isAbsolute, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { refMoveSchema } from "../../../../src/intents/discard.ts";
import { effectOfUnknownTool } from "../../../../src/profiles/kit/unknown-tool.ts";
import { findHazards } from "../../../../src/session/shell/discards.ts";
import { runs } from "../../../support/fuzzing.ts";

const REPO = "/scratch/repo";

/** A move is "ref > target", with nothing after the arrow for a deletion, and ? for what is unknown. */
const REF_MOVES = {
  "git branch -D a b": ["a >", "b >"],
  "git branch --delete -f a": ["a >"],
  "git branch -Dr origin/a": ["refs/remotes/origin/a >"],
  "git branch -f a": ["a > HEAD"],
  "git branch -M old a": ["a > old"],
  "git branch -C a": ["a > HEAD"],
  "git checkout -B a main": ["a > main"],
  "git switch --force-create=a": ["a > HEAD"],
  "git worktree add -B a ../a main": ["a > main"],
  "git update-ref -d refs/heads/a": ["a >"],
  "git update-ref -m why HEAD main": ["HEAD > main"],
  "git reset --hard HEAD~2": ["HEAD > HEAD~2"],
  "git switch a && git reset --keep @^": ["a > a^"],
  "git switch - && git reset --hard main": ["? > main"],
  "git push . :a": ["a >"],
  "git push origin --delete a": ["refs/remotes/origin/a >"],
  "git push origin +main:refs/heads/a": ["refs/remotes/origin/a > main"],
  "git fetch -f origin main:a": ["a > ?"],
  'for b in a b; do git branch -D "old/$b"; done': ["old/a >", "old/b >"],
  "git branch | xargs git branch -D": ["? >"],
  "proxy git branch -D a": ["a >"],
  "git branch -d a; git branch -m a b; git checkout -b a; git reset --hard; git reset HEAD~1": [],
  "git push origin a; git push -fn origin a; git fetch origin a:a; echo git branch -D a": [],
};

const REMOVALS = {
  "rm -fr trees a": ["within trees a"],
  'd=trees; rm -R "$d/a" $PWD/b "$other"': ["within trees/a b"],
  "mv trees /tmp": ["within trees"],
  "npx rimraf trees": ["within trees"],
  "find trees -mindepth 1 -delete": ["within trees"],
  "git clean -ffdx": ["untracked or ignored ."],
  "git clean -f --force -X trees": ["ignored trees"],
  "git worktree move ../a ../b": ["named ../a"],
  "rm trees; find . -name '*.log' -delete; git clean -fdx; git clean -ffx; git clean -ffdn": [],
  'd=$(mktemp -d); git worktree add "$d"; git worktree remove -f "$d"': [],
};

const STASH_STEPS = {
  "git stash -u; git stash pop --index": ["push", "pop 0"],
  "git stash apply stash@{2}; git stash drop -q 2": ["apply 2", "drop 2"],
  "git stash branch topic 'refs/stash@{1}'": ["pop 1"],
  "git stash apply 1a2b3c4d": ['apply {"commit":"1a2b3c4d"}'],
  'git stash pop "$ref"; while git stash drop; do :; done': ['pop "any"', 'drop "any"'],
  "git stash clear; git update-ref -d refs/stash": ['drop "all"', 'drop "all"'],
  "git reflog expire --expire=now --all; git reflog delete stash@{1}": ['drop "all"', "drop 1"],
  "git stash push -m pop; git stash -- drop; git pull": ["push", "push", "autostash"],
  "echo 'git stash pop' | sh": ["pop 0"],
  "git stash list; git stash show -p; git stash create; git stash pop -h": [],
};

test.each(Object.entries(REF_MOVES))("%j moves %j", (source, expected) => {
  const described = findHazards(source, REPO).refMoves.map(
    ({ ref, deletes, to }) => `${ref?.replace("refs/heads/", "") ?? "?"} >${deletes ? "" : ` ${to ?? "?"}`}`,
  );
  expect(described).toEqual(expected);
});

test.each(Object.entries(REMOVALS))("%j removes %j", (source, expected) => {
  const described = findHazards(source, REPO).removals.map(({ reach, paths }) =>
    [reach, ...paths.map((path) => relative(REPO, path) || ".")].join(" "),
  );
  expect(described).toEqual(expected);
});

test.each(Object.entries(STASH_STEPS))("%j does %j to the stash", (source, expected) => {
  const described = findHazards(source, REPO).stashSteps.map(({ kind, entry }) =>
    entry === undefined ? kind : `${kind} ${JSON.stringify(entry)}`,
  );
  expect(described).toEqual(expected);
});

test("what a tool feeds to a shell is read too", () => {
  const { mayRun } = effectOfUnknownTool("mcp__terminal__run", { command: "sh", cwd: "src" }, REPO);
  expect(findHazards(mayRun.command, mayRun.cwd, { input: "git clean -fd" }).discards).toMatchObject([
    { command: "git clean", paths: [`${REPO}/src`] },
  ]);
});

test("any text gives well-formed hazards", () => {
  const words = Object.keys({ ...REF_MOVES, ...REMOVALS, ...STASH_STEPS }).flatMap((source) =>
    source.split(" "),
  );
  const token = fc.constantFrom(...words, "; git", "; d=$d$d", "$(", ")", "'", '"', "--", "*");
  const property = fc.property(fc.array(token, { maxLength: 30, size: "max" }), (tokens) => {
    const { refMoves, removals, stashSteps } = findHazards(`git ${tokens.join(" ")}`, REPO);
    for (const move of refMoves) expect(refMoveSchema.parse(move).deletes && move.to).toBeFalsy();
    const folders = [...refMoves, ...removals, ...stashSteps].map(({ folder }) => folder);
    expect([...folders, ...removals.flatMap(({ paths }) => paths)].every(isAbsolute)).toBe(true);
  });
  fc.assert(property, runs(1000));
});
