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
