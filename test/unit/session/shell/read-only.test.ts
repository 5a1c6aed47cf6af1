import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Doubt, whyNotReadOnly } from "../../../../src/session/shell/read-only.ts";
import { runs } from "../../../support/fuzzing.ts";
import { ACCEPTED, REFUSED } from "./cases.ts";
import { OTHER_READS } from "./everyday-reads.ts";

const FOLDERS: Record<string, string[]> = {
  "/": ["repo"],
  "/repo": ["a.txt", "locked", "odd", "src"],
  "/repo/odd": ["--pre=x.js", "json.py", "rust-toolchain.toml", "sub"],
  "/repo/odd/sub": [],
  "/repo/src": ["a.js", "deep"],
  "/repo/src/deep": ["c.js"],
};

function judge(source: string, safeCommands: string[] = [], cwd = "/repo"): Doubt | undefined {
  return whyNotReadOnly(source, { cwd, safeCommands, namesIn: (folder) => FOLDERS[folder] });
}

function isReadOnlyCommand(source: string, safeCommands: string[] = []): boolean {
  return judge(source, safeCommands) === undefined;
}

describe.each(Object.entries({ ...ACCEPTED, "queries of other tools": OTHER_READS }))(
  "accepts %s",
  (_behaviour, commands) => {
    test.each(commands)("%j", (command) => expect(judge(command)).toBeUndefined());
  },
);

describe.each(Object.entries(REFUSED))("refuses %s", (_behaviour, commands) => {
  test.each(commands)("%j", (command) => {
    const namesIn = (): string[] => ["-i"];
    expect(whyNotReadOnly(command, { cwd: "/repo", safeCommands: [], namesIn })?.reason).toMatch(/^[a-z`]/);
  });
});

describe("the names in a folder", () => {
  test.each([
    "rg x *.js; cd odd",
    "cd odd; rg x *.ts",
    "cd odd; rg x ./*.js",
    "cd missing; rg x *",
    "sh -c 'cd odd'; rg x *",
  ])("leave %j harmless", (command) => expect(judge(command)).toBeUndefined());

  test.each([
    "cd odd && rg x *.js",
    "cd odd && rg x *.JS",
    "cd odd && rg x **/*.js",
    "cd odd && rg x *.{js,ts}",
    "cd /repo/odd; cd sub || rg x *",
    "cd odd; sh -c 'rg x *'",
    "command cd odd; rg x *",
    "for i in 1 2; do rg x *; cd odd; done",
    "while rg x *; do cd odd; done",
    'cd "$x"; rg x *',
    "cd; rg x *",
    "cd -; rg x *",
    "cd src/..; rg x *",
    "cd locked; rg x *",
    "cd odd; python3 -m json.tool a",
    "cd odd; cargo --version",
  ])("may make %j harmful", (command) => expect(judge(command)?.writes).toBe(false));

  test("a toolchain file in a folder above counts", () => {
    expect(judge("cargo --version", [], "/repo/odd/sub")).toBeDefined();
  });

  test.each([
    ["ls *; cd src; grep x *.js; rg x src/*", []],
    ["rm *; npm test *; sed -i p *; sed 'w x' *", []],
    ["rg x *.js; sed -n p *.js", ["/repo"]],
  ])("are asked for only when they decide %j", (command, expected) => {
    const listed: string[] = [];
    const namesIn = (folder: string): string[] => {
      listed.push(folder);
      return [];
    };
    whyNotReadOnly(command, { cwd: "/repo", safeCommands: [], namesIn });
    expect(listed).toEqual(expected);
  });
});

describe("the reason", () => {
  test.each([
    ["ls > out.txt", "it redirects output to `out.txt`"],
    ["npm test 2>&1 >> log", "it redirects output to `log`"],
    ["sed -i s/a/b/ *", "`sed -i` edits files in place"],
    ["npm test && rm -r x; mv a b", "`rm` changes files"],
    ["ls | xargs rm", "`rm` changes files"],
    ["echo $(bash -c 'git commit -m x')", "`git commit` changes the repository"],
    ["find . -name x -delete", "`find -delete` deletes files"],
    ["npm install &", "`npm install` changes the installed packages"],
    ["ls | tee -a x", "`tee` writes to a file"],
  ])("names what %j certainly writes with", (command, reason) => {
    expect(judge(command)).toEqual({ reason, writes: true });
  });

  test.each([
    ["ls; npm test; node x.js", "`npm test` is not known to be read-only"],
    ["timeout 5 node x.js", "`node x.js` is not known to be read-only"],
    ["ls | xargs sort", "`sort` is not known to be read-only with arguments from its input"],
    ['rg "$x"', 'an argument of `rg "$x"` could expand to an option'],
    ["PATH=. ls", "setting `PATH` is not known to be harmless"],
    ["echo $((x))", "expanding `$((x))` is not known to be harmless"],
    ["echo 'a", "it could not be parsed as a shell command"],
  ])("names the first part of %j that is unproven", (command, reason) => {
    expect(judge(command)).toEqual({ reason, writes: false });
  });

  test.each([
    "ls > /dev/stderr",
    "ls >&3",
    "ls > >(cat)",
    'ls > "$x"',
    "ls | tee",
    "ls | tee /dev/stderr",
    "rm --help",
    "git push --dry-run",
    "git add -n .",
    "git apply --check x",
    "git stash list $x",
    "npm install --dry-run",
    "sed -f 'a -i' x",
    "perl -Mstrict -ne print x",
    "f() { rm x; }",
  ])("does not claim that %j writes", (command) => expect(judge(command)?.writes).toBe(false));

  test("is one short printable line", () => {
    const reason = judge(`node -e '\u202e${"a\n\t".repeat(9000)}'`)?.reason;
    expect(reason).toMatch(/^`node -e [ 'a]+…` is not known to be read-only$/);
    expect(reason?.length).toBeLessThan(160);
  });
});

describe("limits", () => {
  test("refuses input over 64 KB, counted in bytes", () => {
    expect(isReadOnlyCommand(`echo ${"a".repeat(60_000)}`)).toBe(true);
    expect(isReadOnlyCommand(`echo ${"a".repeat(66_000)}`)).toBe(false);
    expect(isReadOnlyCommand(`echo ${"é".repeat(40_000)}`)).toBe(false);
  });

  test.each([40, 5000])("refuses readers nested %i deep", (depth) => {
    expect(isReadOnlyCommand(`${"echo $(".repeat(depth)}ls${")".repeat(depth)}`)).toBe(false);
    expect(isReadOnlyCommand(`${"( ".repeat(depth)}ls${" )".repeat(depth)}`)).toBe(false);
  });
});

describe("the user's safe commands", () => {
  const safe = ["npm test", " ./check 'a b' ", "cd web && npm run lint", "CI=1 make", "cargo $x", "", "#"];

  test.each([
    "npm test",
    "npm  'test' -- foo",
    "npm test 2>&1 | tail",
    "timeout 60 npm test",
    './check "a b" c',
    " cd web && npm run lint\n",
    "CI=1 make",
  ])("cover %j", (command) => expect(isReadOnlyCommand(command, safe)).toBe(true));

  test.each([
    "npm",
    "npm testx",
    "npm test$x",
    "npm test > out.txt",
    "npm test; rm x",
    "npm test $(rm x)",
    "npm test &",
    "PATH=. npm test",
    "./check a b",
    "npm run lint",
    "cd web && npm run lint; rm x",
    "make",
    "cargo $y",
    "rm x",
  ])("do not cover %j", (command) => expect(isReadOnlyCommand(command, safe)).toBe(false));
});

describe("properties", () => {
  const settings = runs(1000);
  const nestings = fc.array(
    fc.constantFrom<(inner: string) => string>(
      (inner) => `ls && ${inner}`,
      (inner) => `${inner} || pwd`,
      (inner) => `${inner} | head`,
      (inner) => `pwd\n${inner}; ls`,
      (inner) => `( ${inner} )`,
      (inner) => `{ ${inner}; } 2>/dev/null`,
      (inner) => `echo $( ${inner} )`,
      (inner) => `echo "a $( ${inner} )"`,
      (inner) => `x=$( ${inner} )`,
      (inner) => `cat <( ${inner} )`,
      (inner) => `wc < "$( ${inner} )"`,
      (inner) => `[[ -n $( ${inner} ) ]]`,
      (inner) => `if ${inner}; then ls; fi`,
      (inner) => `if ls; then ls; elif ls; then ${inner}; fi`,
      (inner) => `if ls; then ls; else ${inner}; fi`,
      (inner) => `while ${inner}; do ls; done`,
      (inner) => `for f in a; do ${inner}; done`,
      (inner) => `for f in $( ${inner} ); do ls; done`,
    ),
    { maxLength: 6 },
  );

  test("a nesting that is accepted around a reader is refused around a writer", () => {
    const writers = fc.constantFrom("rm x", "ls > x", "sed -i p x", "git stash", "PATH=.");
    const property = fc.property(nestings, writers, (layers, writer) => {
      const nest = (command: string): string => layers.reduce((inner, layer) => layer(inner), command);
      expect(isReadOnlyCommand(nest("cat x"))).toBe(true);
      expect(isReadOnlyCommand(nest(writer))).toBe(false);
    });
    fc.assert(property, settings);
  });

  test("arbitrary input gets an answer or a well-formed reason, never an exception", () => {
    const unit = fc.constantFrom(..."$(){}[]<>|&;'\"`\\#*= \n", "ls ", "sed ", "if ", "<<E");
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit, maxLength: 40 }));
    const property = fc.property(text, fc.array(text), (source, safe) => {
      expect(judge(source, safe)?.reason ?? "none").toMatch(/^[a-z`]\P{Cc}{0,158}[^.]$/u);
    });
    fc.assert(property, settings);
  });
});
