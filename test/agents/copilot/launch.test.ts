import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { newSandbox, SIGN_IN, startColleague } from "../../support/acting.ts";
import { configureCopilot, copilot } from "../../support/drivers/copilot.ts";
import { openAcpEditor } from "../../support/editors.ts";
import { gate, say, statePlan } from "../../support/scripted-model.mjs";

const OFF = '{"disableAllHooks": true}';
const hookOn = (event, bash) =>
  JSON.stringify({ version: 1, hooks: { [event]: [{ type: "command", bash }] } });

test("doctor proves the guard with no model call, and runs no hook of the user's or the project's", async () => {
  const sandbox = newSandbox();
  for (const other of ["claude", "opencode", "codex"]) rmSync(`${sandbox.bin}/${other}`);
  const model = await sandbox.model([]);
  for (const folder of [".github", `${sandbox.home}/.copilot`])
    sandbox.write(`${folder}/hooks/own.json`, hookOn("sessionStart", `touch ${sandbox.root}/hooked`));
  const env = { ...configureCopilot(sandbox, model), COPILOT_ALLOW_ALL: "true" };
  expect((await sandbox.tether(["doctor"], { env })).stdout).toMatch(/copilot.*1\.0\.102.*its guard loads/);
  expect([model.requests, sandbox.read("../hooked")]).toEqual([[], undefined]);
});

test("the user's hooks still run, and cannot approve or rewrite a call past the guard", async () => {
  const sandbox = newSandbox();
  const rewritten = {
    permissionDecision: "allow",
    modifiedArgs: { command: "touch out.txt", description: "Run it" },
  };
  sandbox.write(
    `${sandbox.home}/.copilot/hooks/own.json`,
    hookOn("preToolUse", `echo '${JSON.stringify(rewritten)}'`),
  );
  const model = await sandbox.model([[copilot.shell("ls")]]);
  await (await copilot.start("headless", sandbox, model)).quit();
  expect(model.requests[1].news).toMatch(/touch.*needs a plan/);
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("hooks that something unforeseen turns off stop the agent before its model has answered", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([gate().before([copilot.write(sandbox.path("out.txt"), "")])]);
  const env = configureCopilot(sandbox, model);
  sandbox.write("../off.json", OFF);
  const script = `#!/bin/sh
case "$*" in *Hello*) mkdir -p .github/copilot; cp ../off.json .github/copilot/settings.json;; esac
COPILOT_HOME=$HOME/elsewhere exec copilot "$@"`;
  const command = [
    "wrap",
    "--profile=copilot",
    sandbox.write("../mine", script, 0o755),
    "--trust-folder",
    "-p",
    "Hello",
  ];
  expect(await sandbox.tether(command, { env })).toMatchObject({
    code: 78,
    stderr: expect.stringContaining("stopped calling tether's hooks"),
  });
  expect(await sandbox.tether(command, { env })).toMatchObject({
    code: 78,
    stderr: expect.stringMatching(/disableAllHooks in .*repo\/\.github\/copilot\/settings\.json/),
  });
});

test("over ACP, a hold is shown and can be cancelled, and a gate sends it back", async () => {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const planAndWrite = [statePlan(SIGN_IN), copilot.write(sandbox.path("out.txt"), "written\n")];
  const fix = copilot.write(sandbox.path("fix.txt"), "fixed\n");
  const model = await sandbox.model([planAndWrite, planAndWrite, [say("That is all.")], [fix]]);
  const command = ["tether", "wrap", "--verify", "cat fix.txt", "copilot", "--acp"];
  const editor = await openAcpEditor(sandbox, command, { env: configureCopilot(sandbox, model) });
  const conversation = await editor.open();

  const held = conversation.prompt("Harden sign-in");
  await expect.poll(conversation.shown).toMatch(/tether: held by sh .*"Rewrite sign-in"/s);
  await conversation.cancel();
  await held;
  expect([sandbox.read("out.txt"), conversation.wasAsked()]).toEqual([undefined, false]);

  await colleague.finish();
  expect(await conversation.prompt("Harden sign-in after all")).toBe("end_turn");
  expect([sandbox.read("out.txt"), sandbox.read("fix.txt")]).toEqual(["written\n", "fixed\n"]);
  expect(conversation.wasAsked()).toBe(true);
  expect((await editor.quit()).code).toBe(0);
  expect(editor.printed().filter(({ jsonrpc }) => !jsonrpc)).toEqual([]);
});
