// What every agent must do under `tether wrap`, whatever its hooks look like. A driver says how to start
// one, and how its model spells each tool call: `drivers/claude.ts` is the shortest.
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { intents, isGone, logOf, MODES, newSandbox, reaches, SIGN_IN } from "../acting.ts";
import { gate, say, statePlan } from "../scripted-model.mjs";
import { describeBasics } from "./basics.ts";
import { describeCalls } from "./calls.ts";
import { stepsOf } from "./steps.ts";

const NEEDS_FIX = "cat fix.txt";

/** All but the headless basics, which are in test/agents/smoke. */
export function describeConformance(driver) {
  describeCalls(driver);
  describeBasics(driver, "TUI");
  describe.each(MODES)(`${driver.name}, %s`, (mode) => {
    const { writeOut, planAndWrite, heldAgent, expectWrittenAndDone } = stepsOf(driver, mode);

    test("with no plan every change is refused, and the third refusal ends the turn", async () => {
      const sandbox = newSandbox();
      const attempts = [
        writeOut(sandbox),
        driver.shell("echo written > out.txt"),
        writeOut(sandbox),
        writeOut(sandbox),
      ];
      const model = await sandbox.model(attempts.map((attempt) => [attempt]));
      const agent = await driver.start(mode, sandbox, model);
      await expect.poll(agent.shown).toContain("never gave a plan");
      expect(await agent.quit()).toMatchObject({ code: mode === "headless" ? 65 : 0 });
      expect(model.requests[1].news).toContain("state your plan");
      if (driver.endsTurns) expect(model.requests).toHaveLength(3);
      expect(model.requests[2].news).toContain("redirects output");
      expect([sandbox.read("out.txt"), await intents(sandbox)]).toEqual([undefined, []]);
    });

    test.runIf(driver.delegate)("a subagent's write is held under its parent's intent", async () => {
      const parent = gate();
      const { sandbox, colleague } = await heldAgent(
        () => [[statePlan(SIGN_IN), ...driver.delegate()], parent.before()],
        { subagentReplies: (sandbox) => [[writeOut(sandbox)]] },
      );
      await colleague.finish();
      await expect.poll(() => sandbox.read("out.txt")).toBe("written\n");
      expect(await intents(sandbox)).toHaveLength(2);
    });

    test("a hold that is cancelled writes nothing when it is allowed late", async () => {
      const { sandbox, colleague, agent, id } = await heldAgent(planAndWrite);
      await agent.interrupt();
      await reaches(sandbox, SIGN_IN.summary, "abandoned");
      expect(await sandbox.tether(["allow", id])).toMatchObject({ code: 1 });
      await colleague.finish();
      await agent.quit();
      expect(sandbox.read("out.txt")).toBeUndefined();
    });

    test("an agent that stops is sent back to work: when its plan's hold ends, and when a gate fails", async () => {
      const replies = (sandbox) => [
        [statePlan(SIGN_IN)],
        [writeOut(sandbox)],
        [say("I think that is all.")],
        [driver.write(sandbox.path("fix.txt"), "fixed\n")],
      ];
      const { sandbox, colleague, model, agent } = await heldAgent(replies, {
        calls: 0,
        flags: ["--verify", NEEDS_FIX],
      });
      expect(model.requests).toHaveLength(1);
      await colleague.finish();
      if (mode === "headless") await agent.quit();
      await reaches(sandbox, SIGN_IN.summary, { gates: "passed" });
      await expectWrittenAndDone(sandbox, agent);
      expect(model.requests).toHaveLength(5);
      expect(model.requests[1].news).toContain("Carry it out now");
      expect(model.requests[3].news).toMatch(
        /\[VERIFICATION GATE FAILED: cat fix.txt exited 1\].*No such file/s,
      );
      expect(await gateLog(sandbox)).toEqual(["its gates failed", "its gates passed"]);
    });

    test("the third failure of a gate ends the turn, and a headless run exits 3", async () => {
      const sandbox = newSandbox();
      const model = await sandbox.model(planAndWrite(sandbox));
      const agent = await driver.start(mode, sandbox, model, { flags: ["--verify", NEEDS_FIX] });
      if (mode === "TUI") await expect.poll(agent.shown).toContain("failed 3 times in a row");
      expect(await agent.quit()).toMatchObject({ code: mode === "TUI" ? 0 : 3 });
      if (mode === "headless") expect(agent.shown()).toMatch(/failed 3 times in a row.*No such file/s);
      expect(model.requests).toHaveLength(4);
      expect(await gateLog(sandbox)).toEqual(Array(3).fill("its gates failed"));
    });

    test("a dead shim takes its agent with it, and nothing is written", async () => {
      const { sandbox, colleague, agent } = await heldAgent(planAndWrite);
      const family = descendantsOf(agent.pid);
      process.kill(agent.pid, "SIGKILL");
      await colleague.finish();
      await expect.poll(() => family.filter((pid) => !isGone(pid))).toEqual([]);
      expect(sandbox.read("out.txt")).toBeUndefined();
    });
  });
}

async function gateLog(sandbox) {
  return (await logOf(sandbox)).filter(({ event }) => event === "verify").map(({ message }) => message);
}

/** Less the master, which is meant to outlive whoever started it. */
function descendantsOf(pid) {
  const processes = execFileSync("ps", ["-eo", "pid=,ppid=,args="], { encoding: "utf8" }).split("\n");
  const family = [pid];
  for (const parent of family) {
    for (const line of processes.filter((each) => !each.includes("master run"))) {
      const [child, itsParent] = line.trim().split(/\s+/, 2).map(Number);
      if (itsParent === parent) family.push(child);
    }
  }
  return family;
}
