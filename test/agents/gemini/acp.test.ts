import { expect, test } from "vitest";
import { callsWait, newSandbox, SIGN_IN, startColleague } from "../../support/acting.ts";
import { configureGemini, gemini } from "../../support/drivers/gemini.ts";
import { openAcpEditor } from "../../support/editors.ts";
import { say, statePlan } from "../../support/scripted-model.mjs";

test("over ACP, refusals end a turn, a hold is shown and can be cancelled, and a gate sends it back", async () => {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const write = gemini.write("out.txt", "written\n");
  const model = await sandbox.model([
    ...[[write], [write], [write]],
    [statePlan(SIGN_IN), write],
    [statePlan(SIGN_IN), write],
    [say("That is all.")],
    [gemini.write("fix.txt", "fixed\n")],
  ]);
  const command = ["tether", "wrap", "--verify", "cat fix.txt", "gemini", "--acp"];
  const editor = await openAcpEditor(sandbox, command, { env: configureGemini(sandbox, model) });
  const conversation = await editor.open();

  await conversation.prompt("Write it");
  await expect.poll(conversation.shown).toContain("never gave a plan");
  expect(model.requests).toHaveLength(3);

  const held = conversation.prompt("Harden sign-in");
  await expect.poll(conversation.shown).toMatch(/tether: held by sh .*"Rewrite sign-in"/s);
  await callsWait(sandbox);
  await conversation.cancel();
  expect(await held).toBe("cancelled");
  expect([sandbox.read("out.txt"), conversation.wasAsked()]).toEqual([undefined, false]);

  await colleague.finish();
  expect(await conversation.prompt("Harden sign-in after all")).toBe("end_turn");
  expect([sandbox.read("out.txt"), sandbox.read("fix.txt")]).toEqual(["written\n", "fixed\n"]);
  expect(conversation.wasAsked()).toBe(true);
  expect((await editor.quit()).code).toBe(0);
  expect(editor.printed().filter(({ jsonrpc }) => !jsonrpc)).toEqual([]);
});
