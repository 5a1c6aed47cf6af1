import { isAbsolute, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { discardSchema, reachesFile } from "../../../../src/intents/discard.ts";
import { findDiscards } from "../../../../src/session/shell/discards.ts";
import { runs } from "../../../support/fuzzing.ts";
import { DISCARDING, HARMLESS } from "./discard-cases.ts";

const REPO = "/scratch/repo";

function described(source, surroundings = {}) {
  return findDiscards(source, REPO, surroundings).map(({ takes, paths }) =>
    [
      takes.map((kind) => kind[0].toUpperCase()).join(""),
      ...paths.map((path) => relative(REPO, path) || "."),
    ].join(" "),
  );
}

test.each(Object.entries(DISCARDING))("%j discards %j", (source, expected) => {
  expect(described(source)).toEqual(expected);
});

test.each(HARMLESS)("%j discards nothing", (source) => {
  expect(described(source)).toEqual([]);
});

test.each([
  ["cd ../second && git stash", "git stash", "/scratch/second"],
  ["sudo -u me git -C /elsewhere reset --hard", "git reset --hard", "/elsewhere"],
  ['cd src; cd "$X"; git clean -f', "git clean", `${REPO}/src`],
  ["git worktree remove -f ../second", "git worktree remove --force", "/scratch/second"],
  ["/bin/rm a.js", "rm", REPO],
  ["ls > a.js", "a redirect", REPO],
])("%j is named %j and runs in %s", (source, command, folder) => {
  expect(findDiscards(source, REPO)).toMatchObject([{ command, folder }]);
});

test("after a move to an unknown folder, only absolute operands of rm count", () => {
  expect(described(`cd "$X"; rm a.js ${REPO}/b.js`)).toEqual(["MUC b.js"]);
  expect(described("if test -d src; then cd src; fi; rm a.js")).toEqual([]);
});

test("the home folder is expanded if it is known", () => {
  const source = 'rm ~/repo/*.js "$HOME/repo/b.js" ~other/c.js; cd; rm repo/d.js';
  expect(described(source)).toEqual([]);
  expect(described(source, { home: "/scratch" })).toEqual(["MUC *.js b.js", "MUC d.js"]);
});

test("knowing files from folders narrows an ambiguous word", () => {
  const kindOf = (path) => ({ [`${REPO}/src`]: "folder", [`${REPO}/a.js`]: "file" })[path];
  expect(described("cp a.js src")).toEqual(["MUC src"]);
  expect(described("cp a.js src", { kindOf })).toEqual(["MUC src/a.js"]);
  expect(described("git checkout a.js", { kindOf })).toEqual(["M a.js"]);
  expect(described("git checkout src", { kindOf })).toEqual(["M src", "C"]);
});

test("a discard reaches only the files under its paths, whatever the checkout is called", () => {
  const top = "/my [new] (repo)";
  const [discard] = findDiscards("rm -r src lib/*.js", top);
  const files = ["src/a.js", "src2/a.js", "lib/a.js", "lib/a.ts", "lib/deep/a.js"];
  expect(files.filter((file) => reachesFile(discard, `${top}/${file}`))).toEqual(["src/a.js", "lib/a.js"]);
});

test.each([
  ["too long", `git stash # ${"x".repeat(70_000)}`],
  ["too full of substitutions", `git stash; ${"echo $(ls);".repeat(200)}`],
  ["nested too deeply", `${"( ".repeat(10_000)}git stash${" )".repeat(10_000)}`],
  ["launched too often", `${"env ".repeat(10_000)}git stash`],
  ["too full of stars", `rm ${"*a".repeat(20)}`],
  ["evaluated too often", `${"eval ".repeat(10_000)}git stash`],
])("a source that is %s is not read", (_, source) => {
  expect(findDiscards(source, REPO)).toEqual([]);
});

test("any text gives well-formed discards", () => {
  const words = [...Object.keys(DISCARDING), ...HARMLESS].flatMap((source) => source.split(" "));
  const token = fc.oneof(
    fc.constantFrom(...words),
    fc.constantFrom("; git", "; rm", "$(", ")", "`", "'", '"', "\\", "\n", "{", "}", "<<", "--", "~", "*"),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const property = fc.property(fc.array(token, { maxLength: 30, size: "max" }), (tokens) => {
    for (const discard of findDiscards(tokens.join(" "), REPO)) {
      expect(discardSchema.parse(discard).takes).not.toEqual([]);
      expect([discard.folder, ...discard.paths].every(isAbsolute)).toBe(true);
      reachesFile(discard, `${REPO}/a.js`);
    }
  });
  fc.assert(property, runs(5000));
});
