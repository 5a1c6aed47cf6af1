import { join } from "node:path";
import { expect, test } from "vitest";
import { MODES, newSandbox, reaches } from "../support/acting.ts";
import { claude } from "../support/drivers/claude.ts";
import { codex } from "../support/drivers/codex.ts";
import { opencode } from "../support/drivers/opencode.ts";
import { FASTIFY_SOURCE } from "../support/sandbox.mjs";
import { gate, say, statePlan } from "../support/scripted-model.mjs";

const REPLY = "lib/reply.js";
const CHECK = "  if (isNaN(intValue) || intValue < 100 || intValue > 599) {";
const TYPE = "  this[kReplyHeaders]['content-type'] = type";

/** It plans and edits, reads again and edits the `synced` line if it expects a hold, and then works on until `done`. */
async function hire(driver, mode, sandbox, { symbols, line, synced }) {
  const cwd = sandbox.addWorktree(driver.name);
  const file = join(cwd, REPLY);
  const summary = `Work by ${driver.name}`;
  const plan = statePlan({ summary, changes: symbols.map((symbol) => `${REPLY}#Reply.${symbol}`) });
  const editOf = (text) => driver.edit(file, text, `${text} // ${driver.name}`);
  const done = gate();
  const retries = synced ? [[driver.read(file)], [editOf(synced)]] : [];
  const model = await sandbox.model([
    [driver.read(file)],
    [plan, editOf(line)],
    ...retries,
    done.before([say("Finished.")]),
  ]);
  const agent = await driver.start(mode, sandbox, model, { cwd });
  return {
    ...agent,
    summary,
    model,
    done,
    hasEdited: () => sandbox.read(file).includes(`// ${driver.name}`),
    async finish() {
      done.open();
      await expect.poll(agent.said).toContain("Finished.");
      expect(await agent.quit()).toMatchObject({ code: 0 });
    },
  };
}

test.each(MODES)(
  "Claude Code holds OpenCode, which holds Codex, and each resumes by itself (%s)",
  { timeout: 300_000 },
  async (mode) => {
    const sandbox = newSandbox({ ...FASTIFY_SOURCE, files: {} });
    const first = await hire(claude, mode, sandbox, { symbols: ["code"], line: CHECK });
    await first.done.reached;
    const second = await hire(opencode, mode, sandbox, {
      symbols: ["code", "type"],
      line: TYPE,
      synced: TYPE,
    });
    await reaches(sandbox, second.summary, { state: "held", conflicts: [{ agent: "claude" }] });
    await expect.poll(() => second.model.requests).toHaveLength(2);
    expect(second.hasEdited()).toBe(false);

    await first.finish();
    await second.done.reached;
    expect(second.hasEdited()).toBe(true);
    expect(second.model.heard()).toContain(`on branch claude finished "${first.summary}"`);

    const third = await hire(codex, mode, sandbox, {
      symbols: ["type"],
      line: TYPE,
      synced: `${TYPE} // opencode`,
    });
    await reaches(sandbox, third.summary, {
      state: "held",
      conflicts: [{ agent: "opencode", activity: "working" }],
    });
    await expect.poll(third.shown).toContain("held by opencode");
    expect(third.hasEdited()).toBe(false);

    await second.finish();
    await third.done.reached;
    expect(third.hasEdited()).toBe(true);
    expect(third.model.heard()).toContain("on branch opencode finished");
    await third.finish();
  },
);
