import { expect, test } from "vitest";
import { logOf, newSandbox, reaches, SIGN_IN, STORE, submissions } from "../../support/acting.ts";
import { copilot } from "../../support/drivers/copilot.ts";
import { gate, say, statePlan } from "../../support/scripted-model.mjs";

test("work is verified and landed only once its subagent in the background has ended", async () => {
  const sandbox = newSandbox();
  sandbox.setGitUser();
  const subagent = gate();
  const model = await sandbox.model(
    [
      [
        statePlan({ summary: "Write it", changes: ["sub.txt"] }),
        copilot.shell("touch sub.txt"),
        ...copilot.delegate(),
      ],
      [say("Waiting.")],
    ],
    [subagent.before([copilot.shell("echo sub > sub.txt")])],
  );
  const flags = ["-w", "both", "--land", "--verify", "grep sub sub.txt"];
  const agent = await copilot.start("headless", sandbox, model, { flags });
  await expect.poll(agent.said).toContain("Waiting.");
  subagent.open();
  expect([(await agent.quit()).code, sandbox.read("sub.txt")]).toEqual([0, "sub\n"]);
  expect((await logOf(sandbox)).map(({ message }) => message)).not.toContain("its gates failed");
});

test("plan mode claims nothing", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(STORE)]]);
  expect(await (await copilot.start("headless", sandbox, model, { args: ["--plan"] })).quit()).toMatchObject({
    code: 0,
  });
  expect([model.requests.length, await submissions(sandbox)]).toEqual([1, []]);
});

test("a permission that is turned down pauses the work, and after /clear a change needs a new plan", async () => {
  const sandbox = newSandbox();
  const write = (name) => copilot.write(sandbox.path(name), "");
  const model = await sandbox.model([
    [statePlan(SIGN_IN), write("out.txt")],
    [copilot.shell("touch asked.txt")],
    [write("late.txt")],
  ]);
  const agent = await copilot.start("TUI", sandbox, model, { asksForShell: true });
  await agent.terminal.shows("Do you want to run");
  await reaches(sandbox, SIGN_IN.summary, { paused: "permission" });
  await agent.terminal.answer("Do you want to run", "\x1b");
  await reaches(sandbox, SIGN_IN.summary, { paused: "interrupted" });
  await agent.submit("/clear");
  await expect.poll(agent.shown).not.toContain("Do the task");
  await agent.submit("Something else");
  await expect.poll(agent.said).toContain("Done.");
  expect(model.requests.at(-1).news).toContain("state your plan");
  expect(sandbox.git("status", "--porcelain")).toBe("?? out.txt\n");
});
