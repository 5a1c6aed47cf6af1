// Agents that an editor starts, with the settings that the manual gives.
import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { intents, newSandbox, reaches, SIGN_IN, STORE, startColleague, write } from "../support/acting.ts";
import { configure, OFFLINE, opencode } from "../support/drivers/opencode.ts";
import { openAcpEditor, openSdkEditor } from "../support/editors.ts";
import { bash, gate, say, statePlan } from "../support/scripted-model.mjs";

const HELD = /tether: held by sh .*"Rewrite sign-in".*tether allow/s;
const GATE = "! grep -rq broken src";

async function gatedSandbox() {
  const sandbox = newSandbox();
  sandbox.write("tether.yaml", `verify: ["${GATE}"]\n`);
  sandbox.commit();
  await sandbox.tether(["trust"]);
  return sandbox;
}

const asZed = (sandbox) => ({ pathToClaudeCodeExecutable: `${sandbox.bin}/tether-claude` });

/** VS Code brings a Claude Code of its own, so none is left on the PATH. */
function asVsCode(sandbox) {
  const bundled = `${sandbox.root}/claude`;
  renameSync(`${sandbox.bin}/claude`, bundled);
  return { ...asZed(sandbox), executableArgs: [bundled] };
}

test("in VS Code, a hold is shown and waited out, a gate sends it back, and the editor's settings apply", async () => {
  const sandbox = await gatedSandbox();
  sandbox.write(`${sandbox.bin}/notify-send`, '#!/bin/sh\necho "$@" > ~/notified\n', 0o755);
  const colleague = await startColleague(sandbox);
  const model = await sandbox.model([
    [say("It signs in.\u2028And out.")],
    [statePlan(SIGN_IN), bash("echo broken > src/auth.js")],
    [say("Done.")],
    [bash("echo $WORD > src/auth.js")],
    [say("Mended.")],
  ]);
  const options = {
    ...asVsCode(sandbox),
    settings: { env: { WORD: "mended" } },
    settingsDelivery: "initialize",
    model: "chosen-model",
  };
  const editor = openSdkEditor(sandbox, model, options);
  expect((await editor.prompt("What does auth.js do?")).result).toBe("It signs in.\u2028And out.");

  const turn = editor.prompt("Harden sign-in");
  await expect.poll(editor.shown).toMatch(HELD);
  await expect.poll(() => sandbox.read(`${sandbox.home}/notified`)).toContain("Rewrite sign-in");
  expect(sandbox.git("status", "--porcelain")).toBe("");
  await sandbox.tether(["release", colleague.intent.id]);
  expect((await turn).result).toBe("Mended.");
  expect([sandbox.read("src/auth.js"), model.requests[0].body.model]).toEqual(["mended\n", "chosen-model"]);
  expect(model.heard()).toContain(GATE);
  expect(model.heard()).not.toContain("held by");
  expect((await editor.quit()).code).toBe(0);
  expect(editor.printed().filter(({ type }) => !type)).toEqual([]);
});

test("in Zed, Claude Code stays guarded under new settings, and outlives turns that are refused or stopped", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const unplanned = [write(sandbox)];
  const model = await sandbox.model([
    ...[unplanned, unplanned, unplanned],
    [statePlan(SIGN_IN), write(sandbox, "src/auth.js")],
    [statePlan(STORE), write(sandbox)],
  ]);
  const editor = openSdkEditor(sandbox, model, {
    ...asZed(sandbox),
    settings: { model: "chosen-model" },
    settingsDelivery: "argv",
  });
  await editor.conversation.applyFlagSettings({
    hooks: {},
    disableAllHooks: true,
    env: { CLAUDE_CODE_SIMPLE: "1" },
  });
  await editor.prompt("Write it");
  expect(editor.shown()).toMatch(/tether: .*plan/);
  expect(model.requests[0].body.model).toBe("chosen-model");

  const held = editor.prompt("Harden sign-in");
  await expect.poll(editor.shown).toMatch(HELD);
  await editor.conversation.interrupt();
  await held;
  expect(sandbox.git("status", "--porcelain")).toBe("");

  await editor.prompt("Expire sessions");
  expect([sandbox.git("status", "--porcelain"), (await editor.quit()).code]).toEqual(["?? out.txt\n", 0]);
});

test("over ACP, two conversations hold each other, and a hold and a gate are within the turn", async () => {
  const sandbox = await gatedSandbox();
  const rewriting = gate();
  const model = await sandbox.model([
    [statePlan({ ...SIGN_IN, summary: "Rewrite sign-in" }), opencode.shell("echo >> src/auth.js")],
    rewriting.before(),
    // The second conversation, whose first turn is stopped in its hold.
    [statePlan(SIGN_IN)],
    [statePlan(SIGN_IN)],
    [opencode.write("src/new.js", "broken")],
    [say("Done.")],
    [opencode.shell("echo mended > src/new.js")],
    [say("Mended.")],
  ]);
  configure(sandbox, model, { permission: { bash: "ask" } });
  const editor = await openAcpEditor(sandbox, ["tether", "wrap", "opencode", "acp"], { env: OFFLINE });
  const [first, second] = await Promise.all([editor.open(), editor.open()]);
  const firstTurn = first.prompt("Rewrite sign-in");
  await rewriting.reached;

  const stopped = second.prompt("Harden sign-in");
  await expect.poll(second.shown).toMatch(/tether: held by opencode .*"Rewrite sign-in".*tether allow/s);
  await second.cancel();
  expect(await stopped).toBe("cancelled");

  const secondTurn = second.prompt("Harden sign-in after all");
  await expect.poll(() => second.shown().match(/held by/g).length).toBe(2);
  await sandbox.tether(["allow", (await reaches(sandbox, SIGN_IN.summary, "held")).id]);
  expect(await secondTurn).toBe("end_turn");
  expect([sandbox.read("src/new.js"), second.shown()]).toEqual([
    "mended\n",
    expect.stringContaining("Mended."),
  ]);
  rewriting.open();
  expect(await firstTurn).toBe("end_turn");
  expect([first.wasAsked(), second.wasAsked(), first.shown().includes("held by")]).toEqual([
    true,
    true,
    false,
  ]);

  expect((await editor.quit()).code).toBe(0);
  expect(editor.printed().filter(({ jsonrpc }) => jsonrpc !== "2.0")).toEqual([]);
  await expect
    .poll(async () => (await intents(sandbox)).map(({ state }) => state))
    .toEqual(["unmerged", "unmerged"]);
});
