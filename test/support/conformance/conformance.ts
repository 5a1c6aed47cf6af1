// What every agent must do under `tether wrap`, whatever its hooks look like. A driver says how to start
// one, and how its model spells each tool call: `drivers/claude.ts` is the shortest.
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import {
  callsWait,
  FILES,
  intents,
  isGone,
  MODES,
  newSandbox,
  reaches,
  SIGN_IN,
  startColleague,
  submissions,
} from "../acting.ts";
import { startBareAgent } from "../bare-agent.ts";
import { gate, say, statePlan } from "../scripted-model.mjs";
import { describeBasics } from "./basics.ts";
import { describeCalls } from "./calls.ts";
import { AUTH, SIGN_OUT, stepsOf } from "./steps.ts";

const NEEDS_FIX = "cat fix.txt";

/** All but the headless basics, which are in test/agents/smoke. */
export function describeConformance(driver) {
  describeCalls(driver);
  describeBasics(driver, "TUI");
  describe.each(MODES)(`${driver.name}, %s`, (mode) => {
    const { writeOut, planAndWrite, heldAgent, expectWrittenAndDone } = stepsOf(driver, mode);

    test("an unplanned edit that would not merge is held before the write", async () => {
      const sandbox = newSandbox();
      const other = await startBareAgent(sandbox, "Other", { cwd: sandbox.addWorktree("other") });
      await other.edit(AUTH, SIGN_OUT, "function signOut(now) {}");
      const edit = driver.edit(sandbox.path(AUTH), SIGN_OUT, "function signOut(later) {}");
      const plan = { summary: "Tidy up", changes: ["src/store.js"] };
      const model = await sandbox.model([[driver.read(sandbox.path(AUTH))], [statePlan(plan), edit]]);
      const agent = await driver.start(mode, sandbox, model);
      const { id, conflicts } = await reaches(sandbox, plan.summary, "held");
      expect(conflicts[0].evidence).toContain("git cannot merge");
      await callsWait(sandbox);
      expect(sandbox.read(AUTH)).toBe(FILES[AUTH]);
      await sandbox.json(["allow", id]);
      await expect.poll(() => sandbox.read(AUTH)).toContain("signOut(later)");
      await expect.poll(agent.said).toContain("Done.");
    });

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
      expect([sandbox.read("out.txt"), await intents(sandbox)]).toEqual([undefined, []]);
    });

    test("a question needs no plan, and reads while a colleague works", async () => {
      const sandbox = newSandbox();
      await startColleague(sandbox);
      const model = await sandbox.model([
        [driver.read(sandbox.path(AUTH))],
        [driver.shell("grep -c Session src/store.js")],
        [say("Two functions.")],
      ]);
      const agent = await driver.start(mode, sandbox, model);
      await expect.poll(agent.said).toContain("Two functions.");
      expect(await agent.quit()).toMatchObject({ code: 0 });
      expect(model.requests[1].news).toContain(SIGN_OUT);
      expect(model.requests[2].news).not.toContain("was not run");
      expect(await submissions(sandbox)).toEqual(["Rewrite sign-in"]);
    });

    test("an agent that stops after its plan is resumed when the hold ends", async () => {
      const { sandbox, colleague, model, agent } = await heldAgent(
        (sandbox) => [[statePlan(SIGN_IN)], [writeOut(sandbox)]],
        { calls: 0 },
      );
      expect(model.requests).toHaveLength(1);
      await colleague.finish();
      await expectWrittenAndDone(sandbox, agent);
      expect(model.requests[1].news).toContain("Carry it out now");
    });

    test("a subagent's write is held under its parent's intent", async () => {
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

    test("a failing gate sends the agent back, and it fixes the work and finishes", async () => {
      const sandbox = newSandbox();
      const model = await sandbox.model([
        ...planAndWrite(sandbox),
        [say("I think that is all.")],
        [driver.write(sandbox.path("fix.txt"), "fixed\n")],
      ]);
      const agent = await driver.start(mode, sandbox, model, { flags: ["--verify", NEEDS_FIX] });
      if (mode === "headless") await agent.quit();
      await reaches(sandbox, SIGN_IN.summary, { gates: "passed" });
      await expectWrittenAndDone(sandbox, agent);
      expect(model.requests).toHaveLength(4);
      expect(model.requests[2].news).toMatch(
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
  return (await sandbox.json(["log"]))
    .filter(({ event }) => event === "verify")
    .map(({ message }) => message);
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
