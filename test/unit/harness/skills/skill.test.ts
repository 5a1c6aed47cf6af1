import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { findSkill, Skill } from "../../../../src/harness/skills/skill.ts";
import { parseSkillFile } from "../../../../src/harness/skills/skill-file.ts";
import { PROJECT } from "../../../support/sandbox.mjs";
import { folderOf, savedForms } from "../../../support/scratch-folder.ts";

afterEach(() => vi.unstubAllEnvs());

const SAMPLE = readFileSync(`${PROJECT}/fixtures/skills/reviewer/SKILL.md`, "utf8");
const read = (content) => findSkill("a", [folderOf({ "a.md": content })]);
const withFrontMatter = (yaml) => `---\n${yaml}\n---\nBody.\n`;

test.each(savedForms(SAMPLE))("a skill saved %s reads the same", async (_name, content) => {
  expect(await read(content)).toMatchObject({
    name: "reviewer",
    description: "Reads a report and lists its gaps",
    model: "ollama/qwen3.5:9b",
    tools: ["bash", "edit"],
    verify: ["test -s report.md", "awk '/Módulo/ { found = 1 } END { exit !found }' report.md"],
    instructions: "# Reviewing\n\nName each gap on a line of its own.",
  });
});

test.each(["Be brief.\n\n---\n\nVery.", "Write this:\n```\n---\nverify: make\n---\n```"])(
  "with no front matter, all of %j is instructions",
  async (instructions) => {
    expect(await read(instructions)).toMatchObject({
      name: "a",
      description: "",
      verify: [],
      tools: undefined,
      instructions,
    });
  },
);

test.each([
  ["", { name: "a", instructions: "Body." }],
  ["tools: bash, edit my_tool", { tools: ["bash", "edit", "my_tool"] }],
  ["tools: []", { tools: [] }],
  ["name: 007\nverify: true", { name: "007", verify: ["true"] }],
  [
    "description: Use when: it's late\n  and: dark\nverify: make",
    { description: "Use when: it's late and: dark", verify: ["make"] },
  ],
  ['description: "Quoted: yes" # A note.', { description: "Quoted: yes" }],
  ["description: >-\n  Folded: yes\n  indeed", { description: "Folded: yes indeed" }],
  ["description: `git` for build #12", { description: "`git` for build #12" }],
  [
    "license: MIT\nversion: 1.0\nmode: subagent\nallowed-tools: Bash(git add:*)\nargument-hint: [pr] [level]\nmetadata: {a: b}\nverify: make",
    { verify: ["make"] },
  ],
])("the front matter %j is understood", async (yaml, expected) => {
  expect(await read(withFrontMatter(yaml))).toMatchObject(expected);
});

test.each([
  [withFrontMatter("name: a\nverfy: make"), /a\.md, line 3: unknown key "verfy"; write "verify"/],
  [`\n\n${withFrontMatter("Verify: make")}`, /line 4: unknown key "Verify"/],
  [withFrontMatter("gates: [make]"), /line 2: .*write "verify"/],
  [withFrontMatter("tool: bash"), /line 2: .*write "tools"/],
  [withFrontMatter("description: Use: it\n  verify: make"), /line [23]: /],
  [withFrontMatter("verify: a\nverify: b"), /line 3: .*unique/],
  [withFrontMatter("verify:\n  - make\n  - {a: b}"), /line 4: verify: expected a command/],
  [withFrontMatter("Just words"), /line 2: expected `key: value` lines/],
  ["---\nverify: make\nBody.", /line 1: the front matter never ends/],
  [`# Title\n${withFrontMatter("verify: make")}`, /line 1: front matter needs a line of --- first/],
  ["verify: make\n---\nBody.", /line 1: front matter needs/],
  ["\n", /the file is empty/],
])("%j is refused with its line", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("no description can hide the gate below it", async () => {
  const piece = fc.constantFrom(
    "a",
    "é",
    " ",
    ": ",
    ":",
    " #",
    "'",
    '"',
    "[",
    "]",
    "{",
    "*",
    "&",
    "!",
    "- ",
    "|",
    ">",
    "\\",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 8 }), async (pieces) => {
      const text = withFrontMatter(`description: ${pieces.join("")}\nverify: make`);
      const { verify, message } = await parseSkillFile(text, "a.md").catch((error) => error);
      if (message) expect(message).toMatch(/^invalid skill a\.md, line \d/);
      else expect(verify).toEqual(["make"]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("the nearest skill wins: the current folder's, the worktree's, then the user's", async () => {
  const root = folderOf({
    "repo/app/skills/a.md": "app",
    "repo/skills/a.md": "root",
    "repo/skills/b/SKILL.md": "root",
    "repo/skills/b/bin/check": "",
    "config/tether/skills/b.md": "user",
    "config/tether/skills/deploy.md": "user",
  });
  execFileSync("git", ["init", "--quiet", `${root}/repo`]);
  vi.stubEnv("XDG_CONFIG_HOME", `${root}/config`);
  const load = (name) => Skill.load(name, { cwd: `${root}/repo/app` });

  expect(await load("a")).toMatchObject({ instructions: "app", bin: undefined });
  const b = { name: "b", path: `${root}/repo/skills/b/SKILL.md`, bin: `${root}/repo/skills/b/bin` };
  for (const name of ["b", "../skills/b", "../skills/b/SKILL.md"]) expect(await load(name)).toMatchObject(b);
  expect(await load("deploy")).toMatchObject({ instructions: "user" });
  await expect(load("deplyo")).rejects.toThrow(
    /did you mean "deploy".*app\/skills or .*repo\/skills or .*tether\/skills; the skills are a, b, deploy\./,
  );
  await expect(load("b.md")).rejects.toThrow(`there is no file ${root}/repo/app/b.md.`);
});

test("a skill made in code is checked too", () => {
  expect(new Skill({ name: "a", instructions: "Go.", verify: "make" }).verify).toEqual(["make"]);
  expect(() => new Skill({ name: "a", instructions: "Go.", verfy: [] })).toThrow(
    /^invalid skill: unknown key "verfy"/,
  );
  expect(() => new Skill({ name: "a" })).toThrow("invalid skill: instructions: expected text.");
});
