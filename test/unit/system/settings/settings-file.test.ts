import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readSettingsFile } from "../../../../src/system/settings/settings-file.ts";
import { PROJECT } from "../../../support/sandbox.mjs";
import { folderOf } from "../../../support/scratch-folder.ts";

const SAMPLE = readFileSync(`${PROJECT}/fixtures/tether.yaml`, "utf8");
const read = (content) => readSettingsFile(`${folderOf({ "tether.yaml": content })}/tether.yaml`);

test.each([
  ["clean", SAMPLE],
  ["with a BOM and CRLF", `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`],
  ["with blank lines", `\n\n${SAMPLE.replaceAll("\n", "\n\n")}`],
  ["as UTF-16", Buffer.from(`\uFEFF${SAMPLE}`, "utf16le")],
])("a settings file saved %s reads the same", async (_name, content) => {
  expect(await read(content)).toEqual({
    on_conflict: "replan",
    idle_release: 120,
    base_branch: "main",
    unmerged: "hold",
    concepts: { billing: ["src/invoice.ts", "src/plans.ts#priceOf"], "sign in": ["src/auth"] },
    shared_files: ["docs/**", "src/routes.ts"],
    safe_commands: ["npm test"],
    verify: ["npm test"],
    gate_timeout: 300,
    model: "ollama/qwen3.5:9b",
    max_steps: 30,
  });
});

test.each(["", "# Nothing yet.\n", "shared_files:\n"])("%j sets nothing", async (content) => {
  expect(await read(content)).toEqual({});
});

test("a key with no value does not hide the user's own setting", async () => {
  expect(Object.keys(await read("on_conflict:\n"))).toEqual([]);
});

const aliasBomb = [
  "shared_files: &a [x, x, x, x, x, x, x, x]",
  `safe_commands: [${Array(500).fill("*a")}]`,
].join("\n");

test.each([
  ["\non_conflict: maybe", /line 2: on_conflict: expected wait, replan or fail/],
  ["idle_release: -5", /line 1: idle_release: expected seconds/],
  ["shared_files: docs", /line 1: shared_files: expected a list of globs/],
  ["shared_files:\n  - a\n  - 5", /line 3: shared_files: expected text/],
  ["shared_files:\n  - *.md", /line 2: .*quotes/],
  ["idle_release: 1\nidle_release: 2", /line 2: .*unique/],
  ["idle_release: 1\nshared_files: [a", /line 2: /],
  ["unmerged: wait", /line 1: unmerged: expected sync, hold or handoff/],
  ["base_branch: [main]", /line 1: base_branch: expected a branch's name/],
  ["concepts: [billing]", /line 1: concepts: expected `name: /],
  ["concepts:\n  a: [x]\n  billing: []", /line 3: concepts: expected a list of paths/],
  ["concepts:\n  billing:", /line 2: concepts: expected a list of paths/],
  ["- a list", /line 1: expected `key: value` lines/],
  ["colour: red", /line 1: unknown key "colour"; the keys are on_conflict/],
  ["token: secret", /line 1: a token does not belong in this file.*TETHER_TOKEN/],
  ["\nmaster_url: https://team.example", /line 2: .*tether init --master-url/],
  ["repository_id: [a]", /line 1: repository_id: expected a name/],
  [`repository_id: ${"a".repeat(301)}`, /line 1: repository_id: expected a name of up to 300/],
  ["\nverfy: make", /line 2: unknown key "verfy" \(did you mean "verify"\?\)/],
  ["verify:\n  - make\n  - ! grep -r TODO src", /line 3: verify: YAML drops a leading !.*quotes/],
  ["verify: [ -f report.md ]", /line 1: verify: .*quotes/],
  ["verify:\n  - grep -q 'Total: 3' out", /line 2: verify: .*quotes/],
  ["verify: &a [*a]", /line 1: verify: expected a command/],
  ["concepts: &a {<<: *a}", /line 1: Excessive alias count/],
  ["```yaml\nverify: make\n```", /line 1: ``` is Markdown/],
  ["verify:\u00a0make\nmax_steps: 5", /line 1: .*`key: value` with plain spaces/],
  ["verify:make\nmax_steps: 5", /line 1: .*`key: value` with plain spaces/],
  ["verify: make\n---\nmax_steps: 5", /line 2: --- starts a second document/],
  [aliasBomb, /line 2: Excessive alias count/],
])("%j is refused with its place and cause", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

const mistakesIn = (reading) =>
  reading.then(
    () => [],
    ({ message }) => message.split("\n").map((line) => line.trim()),
  );

test.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("every mistake in a file with %s is told once, in the order of its lines", async (_name, newline) => {
  const lines = [
    "max_steps:5",
    "verfy: make",
    "safe_tools: [a",
    "on_conflict: maybe",
    "colour: red",
    "shared_files:",
    "  - *.md",
    "idle_release: 1",
    "idle_release: 2",
    "safe_commands:",
    "- 5",
    "- make",
    "- 6",
    "model: ollama/qwen3.5:9b",
  ];
  expect(await mistakesIn(read(lines.join(newline)))).toEqual(
    [
      /tether\.yaml, with 9 mistakes:$/,
      /^line 1: write `key: value`/,
      /^line 2: unknown key "verfy"/,
      /^line 3: .*\]/,
      /^line 4: on_conflict: expected wait/,
      /^line 5: unknown key "colour"/,
      /^line 7: .*quotes/,
      /^line 9: .*unique/,
      /^line 11: safe_commands: expected text/,
      /^line 13: safe_commands: expected text/,
    ].map((line) => expect.stringMatching(line)),
  );
});

test("one endpoint's mistake hides no other's, and a misspelt address is one mistake", async () => {
  const text = "endpoints:\n  a:\n    api: grpc\n  b:\n    baseurl: http://localhost\n";
  const path = `${folderOf({ "config.yaml": text })}/config.yaml`;
  expect((await mistakesIn(readSettingsFile(path, "user"))).slice(1)).toEqual([
    "line 2: endpoints: a: base_url is missing.",
    "line 3: endpoints: a: api: expected openai, anthropic, google or ollama.",
    expect.stringMatching(/^line 5: endpoints: b: unknown key "baseurl"/),
  ]);
});

test("a base branch that does not exist is told with the other mistakes", async () => {
  const path = `${folderOf({ "tether.yaml": "max_steps: 0\nbase_branch: mian\n" })}/tether.yaml`;
  await expect(readSettingsFile(path, "repository", async () => false)).rejects.toThrow(
    /line 1: max_steps.*\n {2}line 2: base_branch "mian" is no branch/,
  );
});

test("one anchor may be used 400 times", async () => {
  const { safe_tools } = await read(`base_branch: &a x\nsafe_tools: [${Array(400).fill("*a")}]`);
  expect(safe_tools).toEqual(Array(400).fill("x"));
});

test("a branch that is named like a number is read as written", async () => {
  expect(await read("base_branch: 4.10")).toEqual({ base_branch: "4.10" });
});

test.each([
  ["verify: true", ["true"]],
  ["verify: [False, 1.50, npm test] # All of them.", ["False", "1.50", "npm test"]],
  ["verify: |\n  cd app\n  make\n", ["cd app\nmake"]],
])("the gates of %j are read as written", async (content, verify) => {
  expect(await read(content)).toEqual({ verify });
});

test("a trailing wildcard in safe_commands means what it does elsewhere", async () => {
  expect(await read("safe_commands: [npm test *, 'cargo check:*']")).toEqual({
    safe_commands: ["npm test", "cargo check"],
  });
});

test("a file named .yml is pointed out, and not ignored", async () => {
  const misnamed = `${folderOf({ "tether.yml": SAMPLE })}/tether.yml`;
  await expect(readSettingsFile(misnamed.replace(".yml", ".yaml"))).rejects.toThrow(/tether\.yml.*Rename/);
});
