// The steps that the conformance tests share.
import { expect } from "vitest";
import { callsWait, newSandbox, reaches, SIGN_IN, startColleague } from "../acting.ts";
import { statePlan } from "../scripted-model.mjs";

export const AUTH = "src/auth.js";
export const SIGN_OUT = "function signOut() {}";

export function stepsOf(driver, mode) {
  const writeOut = (sandbox) => driver.write(sandbox.path("out.txt"), "written\n");

  /** An agent whose plan collides with a colleague's, and whose model has got as far as `replies`. */
  async function heldAgent(replies, { subagentReplies = () => [], calls = 1, flags } = {}) {
    const sandbox = newSandbox();
    const colleague = await startColleague(sandbox);
    const model = await sandbox.model(replies(sandbox), subagentReplies(sandbox));
    const agent = await driver.start(mode, sandbox, model, { flags });
    const { id } = await reaches(sandbox, SIGN_IN.summary, { state: "held", agent: driver.name });
    await expect.poll(agent.shown).toContain("held by");
    await callsWait(sandbox, calls);
    expect(sandbox.git("status", "--porcelain")).toBe("");
    return { sandbox, colleague, model, agent, id };
  }
  const planAndWrite = (sandbox) => [[statePlan(SIGN_IN), writeOut(sandbox)]];

  async function expectWrittenAndDone(sandbox, agent) {
    await expect.poll(() => sandbox.read("out.txt")).toBe("written\n");
    await expect.poll(agent.said).toContain("Done.");
    expect(await agent.quit()).toMatchObject({ code: 0 });
  }

  return { writeOut, planAndWrite, heldAgent, expectWrittenAndDone };
}
