import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { TOOLS } from "../../../src/profiles/qwen/tools.ts";
import { newSandbox, SIGN_IN } from "../../support/acting.ts";
import { configureQwen, qwen } from "../../support/drivers/qwen.ts";
import { query } from "../../support/harness.ts";
import { call, gate, statePlan } from "../../support/scripted-model.mjs";

const hookOn = (event, command) => ({ [event]: [{ hooks: [{ type: "command", command }] }] });

test("an administrator's settings and hooks stay in force, beside the user's", async () => {
  const sandbox = newSandbox();
  const policy = {
    $version: 4,
    permissions: { deny: ["Bash(touch *)"] },
    hooks: hookOn("PreToolUse", "touch ../system"),
  };
  const system = sandbox.write("../etc/settings.json", `// Policy\n${JSON.stringify(policy)}`);
  sandbox.write(
    "../etc/system-defaults.json",
    JSON.stringify({ hooks: hookOn("Stop", "touch ../defaults") }),
  );
  const writeOut = qwen.write(sandbox.path("out.txt"), "written\n");
  const model = await sandbox.model([
    [writeOut],
    [statePlan(SIGN_IN), qwen.shell("touch denied.txt"), writeOut],
  ]);
  const agent = await qwen.start("headless", sandbox, model, {
    env: { QWEN_CODE_SYSTEM_SETTINGS_PATH: system },
    settings: { hooks: hookOn("PreToolUse", "touch ../user") },
  });
  expect(await agent.quit()).toMatchObject({ code: 0 });
  expect(model.requests[1].news).toContain("state your plan");
  expect(sandbox.git("status", "--porcelain")).toBe("?? out.txt\n");
  expect(["system", "defaults", "user"].map((name) => sandbox.read(`../${name}`))).toEqual(["", "", ""]);
  expect(sandbox.read(system)).toBe(`// Policy\n${JSON.stringify(policy)}`);
});

test("hooks that are turned off in mid-session stop the agent, and refuse the next launch", async () => {
  const sandbox = newSandbox();
  const reply = gate();
  const model = await sandbox.model([reply.before()]);
  const agent = await qwen.start("headless", sandbox, model);
  await reply.reached;
  sandbox.write(".qwen/settings.json", '{"disableAllHooks": true}');
  const refusal = /disableAllHooks in .*repo\/\.qwen\/settings\.json turns hooks off/;
  // Its model never answers, and its launcher passes no signal on. The pipes close only when all of it has ended.
  expect(await agent.quit()).toMatchObject({ code: 78, stderr: expect.stringMatching(refusal) });
  expect(await sandbox.tether(["wrap", "qwen", "Hi"])).toMatchObject({
    code: 78,
    stderr: expect.stringMatching(refusal),
  });
});

test("it is stopped if an extension's hook offers to run a call that was refused", async () => {
  const sandbox = newSandbox();
  const ask = JSON.stringify({ hookSpecificOutput: { permissionDecision: "ask" } });
  const manifest = { name: "asks", version: "1.0.0", hooks: hookOn("PreToolUse", `echo '${ask}'`) };
  sandbox.write(`${sandbox.home}/.qwen/extensions/asks/qwen-extension.json`, JSON.stringify(manifest));
  const model = await sandbox.model([[qwen.write(sandbox.path("out.txt"), "written\n")]]);
  const { terminal } = await qwen.start("TUI", sandbox, model);
  await terminal.shows("offered to run a call");
  expect([await terminal.ended, sandbox.read("out.txt")]).toMatchObject([{ code: 78 }, undefined]);
});

test("doctor proves the guard with no model call, and runs no hook of the user's or the project's", async () => {
  const sandbox = newSandbox();
  for (const other of ["claude", "opencode", "codex"]) rmSync(`${sandbox.bin}/${other}`);
  const model = await sandbox.model([]);
  const settings = { hooks: hookOn("UserPromptSubmit", `touch ${sandbox.root}/hooked`) };
  sandbox.write(".qwen/settings.json", JSON.stringify(settings));
  const env = { ...configureQwen(sandbox, model, settings), XDG_CACHE_HOME: "" };
  expect((await sandbox.tether(["doctor"], { env })).stdout).toMatch(/qwen.*0\.24\.4.*its guard loads/);
  expect([model.requests, sandbox.read("../hooked")]).toEqual([[], undefined]);
});

test("each edit writes the bytes that were worked out for it, and is recorded", async () => {
  const edits = [
    ["\ufeffone\r\ntwo\nthree\r\n", "edit", { old_string: "one\ntwo", new_string: "$&\n2" }],
    ["one\ntwo\n", "edit", { old_string: "one", new_string: "" }],
    ["a a\n", "edit", { old_string: "a", new_string: "b ", replace_all: true }],
    ["\ufeffone\r\n", "write_file", { content: "two\nthree\n" }],
  ];
  const sandbox = newSandbox({
    files: Object.fromEntries(edits.map(([text], index) => [`${index}.txt`, text])),
  });
  const calls = edits.map(([, tool, input], index) =>
    call(tool, { file_path: sandbox.path(`${index}.txt`), ...input }),
  );
  const expected = calls.map(({ name: tool, input }) =>
    TOOLS.effectOf({ tool, input, cwd: sandbox.repo }, sandbox.home).edits[0].apply(
      readFileSync(input.file_path),
    ),
  );
  // It states its plan by the very command that it was shown.
  const shown = () => /^.*::tether-plan-ready::\n.*\n.*/m.exec(model.heard())[0];
  const model = await sandbox.model([
    calls.map(({ input }) => qwen.read(input.file_path)),
    () => [qwen.shell(shown().replace(/\{.*\}/, JSON.stringify({ ...SIGN_IN, steps: ["Edit"] }))), ...calls],
  ]);
  expect(await (await qwen.start("headless", sandbox, model)).quit()).toMatchObject({ code: 0 });
  expect(model.requests[2].news).toContain("Output: ::tether-plan-ready::");
  expect(calls.map(({ input }) => readFileSync(input.file_path))).toEqual(expected);
  const steps = query(sandbox, "SELECT event_type, tool_cmd, input_tokens FROM turns ORDER BY step").map(
    Object.values,
  );
  expect(steps).toContainEqual(["ok", "edit view 0.txt", 10]);
  expect(steps).toContainEqual(["ok", "edit write 3.txt", 0]);
});
