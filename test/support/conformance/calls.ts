// The forms of a plan, the check of an edit, and the tools that need no plan. The mode makes no difference to them.
import { describe, expect, test } from "vitest";
import { callsWait, FILES, intents, newSandbox, reaches, SIGN_IN, STORE, submissions } from "../acting.ts";
import { startBareAgent } from "../bare-agent.ts";
import { gate, planBlock, planInWords, say, statePlan, wordsKept } from "../scripted-model.mjs";
import { AUTH, SIGN_OUT, stepsOf } from "./steps.ts";

export function describeCalls(driver) {
  const { writeOut } = stepsOf(driver, "headless");

  async function run(sandbox, replies, { subagentReplies, ...options } = {}) {
    const model = await sandbox.model(replies, subagentReplies);
    const { code, stderr } = await (await driver.start("headless", sandbox, model, options)).quit();
    return { code, stderr, news: model.requests.map(({ news }) => news) };
  }

  describe(driver.name, () => {
    test.runIf(driver.todo)("a plan arrives in the to-do list, and in words that are not lost", async () => {
      const sandbox = newSandbox();
      const { code, news } = await run(
        sandbox,
        [
          [driver.todo(planBlock(SIGN_IN)), writeOut(sandbox)],
          [planInWords(STORE), driver.shell("touch other.txt"), wordsKept()],
          [driver.todo(planBlock(SIGN_IN)), driver.shell("touch last.txt")],
        ],
        { hasSnapshots: true },
      );
      expect([code, news.length]).toEqual([0, 4]);
      expect(sandbox.git("status", "--porcelain")).toBe("?? last.txt\n?? other.txt\n?? out.txt\n");
      expect(await intents(sandbox)).toMatchObject([{ summary: STORE.summary }]);
    });

    test("a plan whose words were lost is asked for again, and arrives as the last message", async () => {
      const sandbox = newSandbox();
      const { code, news } = await run(sandbox, [
        [driver.read(sandbox.path(AUTH))],
        [planInWords(SIGN_IN), writeOut(sandbox)],
        [planInWords(SIGN_IN)],
        [writeOut(sandbox)],
      ]);
      expect(news[2]).toMatch(/was not received.*end your message with that block/s);
      expect([code, sandbox.read("out.txt")]).toEqual([0, "written\n"]);
    });

    test.runIf(driver.delegate)("a subagent states its own plan beside its first edit", async () => {
      const sandbox = newSandbox();
      const parent = gate();
      const finished = () => parent.open() ?? [say("Written.")];
      const subagentReplies = [[statePlan(STORE), writeOut(sandbox)], finished];
      const { code } = await run(sandbox, [driver.delegate(), parent.before()], { subagentReplies });
      expect([code, sandbox.read("out.txt")]).toEqual([0, "written\n"]);
      expect(await submissions(sandbox)).toEqual([STORE.summary]);
    });

    test("an unplanned edit that would not merge is held before the write", async () => {
      const sandbox = newSandbox();
      const other = await startBareAgent(sandbox, "Other", { cwd: sandbox.addWorktree("other") });
      await other.edit(AUTH, SIGN_OUT, "function signOut(now) {}");
      const edit = driver.edit(sandbox.path(AUTH), SIGN_OUT, "function signOut(later) {}");
      const plan = { summary: "Tidy up", changes: ["src/store.js"] };
      const model = await sandbox.model([[driver.read(sandbox.path(AUTH))], [statePlan(plan), edit]]);
      const agent = await driver.start("headless", sandbox, model);
      const { id, conflicts } = await reaches(sandbox, plan.summary, "held");
      expect(conflicts[0].evidence).toContain("git cannot merge");
      await callsWait(sandbox);
      expect(sandbox.read(AUTH)).toBe(FILES[AUTH]);
      await sandbox.json(["allow", id]);
      await expect.poll(() => sandbox.read(AUTH)).toContain("signOut(later)");
      await expect.poll(agent.said).toContain("Done.");
    });

    test("a command that fails among a colleague's unfinished edits says so, once", async () => {
      const sandbox = newSandbox();
      await (await startBareAgent(sandbox, "Other")).write("half.js", "half(\n");
      const commands = ["cat half.js", "cat absent.js", "cat absent.js"];
      const { news } = await run(
        sandbox,
        commands.map((command) => driver.shell(command)),
      );
      expect(news.map((each) => each.includes("theirs, not yours: half.js"))).toEqual([
        false,
        false,
        true,
        false,
      ]);
    });

    test("a question may use a reading command, and an MCP tool that its server or the user calls read-only", async () => {
      const sandbox = newSandbox();
      sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, "safe_tools: ['*files*peek']\n");
      const calls = [
        driver.shell("grep -n Session src/store.js"),
        driver.mcp("look", { path: sandbox.path(AUTH) }),
        driver.mcp("peek", { path: sandbox.path("src/store.js") }),
        driver.mcp("save", { path: sandbox.path("out.txt") }),
      ];
      const { code, stderr, news } = await run(sandbox, calls, { hasMcp: true });
      expect(news.slice(1)).toEqual([
        expect.stringContaining("1:class SessionStore"),
        expect.stringContaining(SIGN_OUT),
        expect.stringContaining("class SessionStore"),
        expect.stringMatching(/save` is not known to be read-only.*"changes": \[\] is enough/s),
      ]);
      expect([code, sandbox.read("out.txt"), await submissions(sandbox)]).toEqual([0, undefined, []]);
      expect(stderr).toMatch(/tether: a call was not run.*safe_tools/);
    });
  });
}
