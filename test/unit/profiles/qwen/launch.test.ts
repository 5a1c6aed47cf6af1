import { join } from "node:path";
import { expect, test } from "vitest";
import { QwenArguments } from "../../../../src/profiles/qwen/arguments.ts";
import { qwen } from "../../../../src/profiles/qwen/index.ts";
import { rejectOffSwitches } from "../../../../src/profiles/qwen/off-switches.ts";
import { QwenSettings } from "../../../../src/profiles/qwen/settings.ts";
import { folderOf } from "../../../support/scratch-folder.ts";

const [USER, PROJECT, SYSTEM] = ["home/.qwen/settings.json", "repo/.qwen/settings.json", "etc/settings.json"];
const [OFF, ON] = ['{"disableAllHooks": true} // for now', '{"disableAllHooks": false}'];

const hooks = (sequential, ...timeouts) =>
  JSON.stringify({
    hooks: { PreToolUse: [{ sequential, hooks: timeouts.map((timeout) => ({ timeout })) }] },
  });

function check({ args = [], env = {}, files = {} }) {
  const root = folderOf(files);
  const places = { HOME: join(root, "home"), QWEN_CODE_SYSTEM_SETTINGS_PATH: join(root, SYSTEM) };
  const settings = new QwenSettings({ env: { ...places, ...env }, cwd: join(root, "repo") });
  rejectOffSwitches(new QwenArguments(args), settings);
}

test.each([
  ["--safe-mode", { args: ["--safeMode"] }],
  ["--bare", { args: ["-p", "Hi", "--bare"] }],
  ["--sandbox", { args: ["-ys"] }],
  ["--acp", { args: ["--acp"] }],
  ["--input-format stream-json", { args: ["--input-format=stream-json"] }],
  ["QWEN_CODE_SIMPLE in the environment", { env: { QWEN_CODE_SIMPLE: " Yes" } }],
  ["repo/.env", { files: { "repo/.env": "export QWEN_CODE_SAFE_MODE: 1\n" } }],
  [USER, { files: { [USER]: '{"env": {"QWEN_SANDBOX": "docker"}}' } }],
  [USER, { files: { [USER]: OFF } }],
  [USER, { files: { [USER]: OFF, [PROJECT]: ON } }],
  [PROJECT, { files: { [USER]: ON, [PROJECT]: OFF } }],
  [SYSTEM, { files: { [SYSTEM]: OFF } }],
  ["etc/system-defaults.json", { files: { "etc/system-defaults.json": OFF } }],
  [
    "home/other/settings.json",
    { files: { "home/.env": "QWEN_HOME=~/other", "home/other/settings.json": OFF } },
  ],
  ["tools.sandbox", { files: { [PROJECT]: '{"tools": {"sandbox": "podman"}}' } }],
  ["tools.executionSandbox", { files: { [USER]: '{"tools": {"executionSandbox": {"network": "open"}}}' } }],
  ["ui.enableSpeculation", { files: { [USER]: '{"ui": {"enableSpeculation": true}}' } }],
  ["take 60 s", { files: { [USER]: hooks(true, undefined) } }],
  ["take 16 s", { files: { [USER]: hooks(true, 6), [PROJECT]: hooks(undefined, "10000") } }],
  [`${SYSTEM} cannot be read`, { files: { [SYSTEM]: "{" } }],
])("a launch is refused for %s", (cause, launch) => {
  expect(() => check(launch)).toThrow(
    expect.objectContaining({ exitCode: 78, message: expect.stringContaining(cause) }),
  );
});

test.each([
  { args: ["--bare=false", "-p", "serve"] },
  { env: { QWEN_SANDBOX: "false" }, files: { "repo/.env": "QWEN_SANDBOX=1" } },
  { files: { [USER]: OFF, [SYSTEM]: ON } },
  { files: { [USER]: hooks(undefined, undefined, 600) } },
  { files: { [USER]: hooks(true, 5, 10_000) } },
])("a switch that is itself turned off refuses nothing: %j", (launch) => {
  expect(() => check(launch)).not.toThrow();
});

test("a prompt makes a run headless, unless it is given with -i", () => {
  const lines = [[], ["-m", "big"], ["-i", "Hi"], ["-p", "Hi"], ["Hi"]];
  expect(lines.map((args) => qwen.isHeadless(args, true))).toEqual([false, false, false, true, true]);
  expect([["mcp", "list"], ["-v"], ["-p", "mcp"]].map(qwen.isHousekeeping)).toEqual([true, true, false]);
});

test("a resumed run keeps the options, but not the prompt or the choice of conversation", () => {
  const args = new QwenArguments(["Fix it", "-yc", "--allowedTools", "a", "b", "-m", "big"]);
  expect(args.resuming("id", "Go").join(" ")).toBe(
    "--yolo --allowed-tools=a --allowed-tools=b --model=big --resume=id --prompt=Go",
  );
});
