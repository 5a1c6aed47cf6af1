import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { definePipeline, readPipeline, stageGoal } from "../../../../src/harness/pipeline/pipeline-file.ts";
import { SandboxPolicy } from "../../../../src/system/sandbox/policy.ts";
import { PROJECT } from "../../../support/sandbox.mjs";
import { folderOf, savedForms } from "../../../support/scratch-folder.ts";

const SAMPLE = readFileSync(`${PROJECT}/fixtures/pipeline.yaml`, "utf8");
const OPTIONS = {
  policy: new SandboxPolicy(),
  skillFolders: [`${PROJECT}/fixtures/skills`],
  toolNames: ["bash", "edit", "mem", "agent"],
};
const SKILLS = {
  "skills/foreign.md": "---\ntools: Read\n---\nRead.",
  "skills/broken.md": "---\nverfy: x\n---",
};
const read = (content, files = {}) =>
  readPipeline(`${folderOf({ "weekly.yaml": content, ...SKILLS, ...files })}/weekly.yaml`, OPTIONS);
const stageWith = (line) => `stages:\n  - id: a\n    goal: Go.\n    ${line}`;

test.each(savedForms(SAMPLE))("a pipeline saved %s reads the same", async (_name, content) => {
  expect(await read(content)).toMatchObject({
    name: "report",
    stages: [
      {
        id: "borrador",
        goal: 'Write report.md about: {{goal}}\nCall its first part "Módulo 1".',
        model: "ollama/qwen3.5:9b",
        tools: ["bash"],
        verify: ["test -s report.md"],
        maxSteps: 40,
        policy: { mode: "workspace-write", network: true },
      },
      {
        id: "1.10",
        skill: { name: "reviewer" },
        verify: undefined,
        maxSteps: 5,
        policy: { mode: "read-only", network: false },
      },
    ],
  });
});

test("the file's name, its sandbox and the skills beside it are the defaults", async () => {
  const content =
    "sandbox: read-only\nnetwork: off\nstages:\n- {id: 草稿, goal: 写, skill: reviewer}\n- {id: б, goal: '{{title}}', skill: ./own.md}";
  expect(await read(content, { "skills/reviewer.md": "Beside.", "own.md": "Own." })).toMatchObject({
    name: "weekly",
    stages: [
      { id: "草稿", skill: { instructions: "Beside." }, policy: { mode: "read-only", network: false } },
      { id: "б", goal: "{{title}}", skill: { instructions: "Own." } },
    ],
  });
});

test("a stage's own tools stand in for those of its skill", async () => {
  const { stages } = await read(stageWith("skill: foreign\n    tools: bash, done"));
  expect(stages[0].tools).toEqual(["bash", "done"]);
});

const explosion = (wrap) =>
  [
    "x-0: &a0 {k: v}",
    ...Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} ${wrap(`[${Array(9).fill(`*a${n}`)}]`)}`),
  ].join("\n");

test.each([
  ["", /line 1: stages: expected a list of at least one stage/],
  ["name: a\nstages: []", /line 2: stages: expected a list of at least one/],
  ["stages:\n  draft: {goal: Go.}", /line 1: stages: expected a list/],
  ["stages:\n  - draft", /line 2: stage 1: expected `key: value` lines/],
  ["\nstage: []", /line 2: unknown key "stage" \(did you mean "stages"\?\)/],
  ["stages:\n  - {id: a, goal: Go.}\n  - id: b", /line 3: stage 2: goal: every stage needs one/],
  ["stages:\n  - goal: Go.", /line 2: stage 1: id: expected a name/],
  ["stages:\n  - {id: a b, goal: Go.}", /line 2: stage 1: id: .*no spaces/],
  ["stages:\n  - {id: é, goal: Go.}\n  - {id: e\u0301, goal: Go.}", /line 3: stage "é": the id is repeated/],
  ["stages:\n  - id: a\n    gaol: Go.", /line 3: stage 1: unknown key "gaol" \(did you mean "goal"/],
  ["stages:\n  - id: a\n    goal: {{goal}}", /line 3: stage 1: goal: .*quotes/],
  ["stages:\n  - id: a\n    goal: {{goal}}, briefly", /line 3: .*quotes/],
  ["stages:\n  - id: a\n    goal: Write about: {{goal}}", /line 3: .*quotes/],
  ["stages:\n  - id: a\n    goal: Fix bug #12 today", /line 3: goal: .*quotes/],
  ["stages:\n  - id: a\n    goal: Do {{ Goal }}", /line 3: .*unknown placeholder \{\{ Goal \}\}/],
  [stageWith("goal: Again."), /line 4: .*unique/],
  [stageWith("max_steps: 0"), /line 4: stage 1: max_steps: expected a whole number/],
  [
    stageWith("tools:\n      - bash\n      - edti"),
    /line 6: stage "a": unknown tool "edti" \(did you mean "edit"/,
  ],
  [`x-all: &all\n  tools: [web]\n${stageWith("<<: *all")}`, /line 2: stage "a": unknown tool "web"/],
  [
    stageWith("skill: nobody"),
    /line 4: stage "a": unknown skill "nobody".*the skills are broken, foreign, reviewer/,
  ],
  [stageWith("skill: foreign"), /line 4: stage "a": unknown tool "Read" in .*foreign\.md/],
  [stageWith("skill: broken"), /line 4: stage "a": invalid skill .*broken\.md, line 2/],
  [stageWith("sandbox: none"), /line 4: stage 1: sandbox: expected one of read-only/],
  [stageWith("sandbox: full-access"), /line 4: stage "a": sandbox full-access is wider/],
  [`sandbox: full-access\n${stageWith("")}`, /line 1: sandbox full-access is wider/],
  [
    `sandbox: read-only\n${stageWith("sandbox: workspace-write")}`,
    /line 5: .*wider than the pipeline's read-only/,
  ],
  [`network: false\n${stageWith("network: true")}`, /line 5: stage "a": network: true is wider/],
  [stageWith("<<: *nothing"), /line 4: \*nothing .*anchor/],
  ["stages:\n\t- id: a", /line 2: Tabs/],
  [explosion((list) => list), /line \d: Excessive alias count/],
  [explosion((list) => `{<<: ${list}}`), /line \d: Excessive alias count/],
])("fault %# is refused with its line and cause", async (content, expected) => {
  const { message, exitCode } = await read(content).catch((error) => error);
  expect(message).toMatch(/^invalid pipeline \S+weekly\.yaml, line \d+: .*[^.]\.$/);
  expect(message).toMatch(expected);
  expect(exitCode).toBe(1);
});

test("a file that is damaged anywhere is read or refused, and never crashes the reader", async () => {
  const damage = fc.constantFrom(
    "",
    ":",
    "\n",
    " ",
    "- ",
    "[",
    "{",
    "*writer",
    "&a ",
    "<<: ",
    "!",
    '"',
    "? ",
    "~",
    "\n---\n",
  );
  await fc.assert(
    fc.asyncProperty(fc.nat(SAMPLE.length), fc.nat(9), damage, async (at, cut, text) => {
      const { stages, message } = await read(SAMPLE.slice(0, at) + text + SAMPLE.slice(at + cut)).catch(
        (error) => error,
      );
      if (stages) expect(stages.length).toBeGreaterThan(0);
      else expect(message).toMatch(/^invalid pipeline \S+, line \d+: /);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a pipeline made in code is checked in the same way", async () => {
  expect(await definePipeline({ stages: [{ id: 1, goal: "Go.", model: undefined }] }, OPTIONS)).toMatchObject(
    {
      name: "pipeline",
      stages: [{ id: "1" }],
    },
  );
  await expect(definePipeline({ stages: [{ id: "a" }] }, OPTIONS)).rejects.toThrow(
    /^invalid pipeline: stage 1: goal: /,
  );
  await expect(definePipeline(undefined, OPTIONS)).rejects.toThrow(/^invalid pipeline: expected/);
});

test("the goal goes in as plain text", () => {
  expect(stageGoal({ goal: "{{goal}} / {{ goal }} / {{other}}" }, "$& {{goal}}")).toBe(
    "$& {{goal}} / $& {{goal}} / {{other}}",
  );
});
