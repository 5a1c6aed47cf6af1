// Qwen Code gives a hook a minute. Here the shim keeps one waiting for only a few seconds.
import { existsSync, readFileSync } from "node:fs";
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
} from "../../support/acting.ts";
import { qwen } from "../../support/drivers/qwen.ts";
import { gate, say, statePlan } from "../../support/scripted-model.mjs";

const env = { TETHER_QWEN_WAIT_SECS: "5" };
const writeOut = (sandbox) => qwen.write(sandbox.path("out.txt"), "written\n");

/** An agent that is held for longer than its hook may wait. `ended` resolves when its turn has been ended for that. */
async function heldAgent(mode, replies, { subagentReplies = () => [], ...options } = {}) {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const model = await sandbox.model(replies(sandbox), subagentReplies(sandbox));
  const agent = await qwen.start(mode, sandbox, model, { env, ...options });
  await reaches(sandbox, SIGN_IN.summary, "held");
  return { sandbox, colleague, model, agent, ended: () => turnEnds(mode, agent) };
}

/** A headless one has exited by then, and only the shim and the master are left. */
async function turnEnds(mode, agent) {
  if (mode === "TUI") return agent.terminal.shows("this turn has to wait");
  await expect.poll(() => childrenOf(agent.pid).map(commandOf).join()).not.toContain("--approval-mode");
}

const procFile = (path) => (existsSync(`/proc/${path}`) ? readFileSync(`/proc/${path}`, "utf8") : "");
const childrenOf = (pid) => procFile(`${pid}/task/${pid}/children`).split(" ").filter(Boolean).map(Number);
const commandOf = (pid) => procFile(`${pid}/cmdline`);

describe.each(MODES)("qwen, %s", (mode) => {
  test("a long hold and a long gate cost no model call, and each resumes the conversation", async () => {
    const gateCommand = "until [ -e ../open ]; do touch ../waiting; sleep 0.2; done; cat fix.txt";
    const { sandbox, colleague, model, agent, ended } = await heldAgent(
      mode,
      (sandbox) => [
        [statePlan(SIGN_IN), writeOut(sandbox), qwen.shell("touch other.txt")],
        [writeOut(sandbox)],
        [say("I think that is all.")],
        [qwen.write(sandbox.path("fix.txt"), "fixed\n")],
      ],
      { flags: ["--verify", gateCommand] },
    );
    await ended();
    expect(agent.shown()).toContain("held by");
    expect([model.requests.length, sandbox.git("status", "--porcelain")]).toEqual([1, ""]);
    expect(await intents(sandbox)).toContainEqual(expect.objectContaining({ agent: "qwen", state: "held" }));

    sandbox.write("src/auth.js", FILES["src/auth.js"].replace("signIn()", "signIn(user)"));
    await colleague.finish();
    await expect.poll(() => sandbox.read("../waiting")).toBe("");
    expect(model.requests[1].news).toMatch(/a colleague on branch main finished.*signIn\(user\)/s);
    expect(model.requests[1].raw).toContain("Do the task");
    if (mode === "TUI") await expect.poll(() => agent.shown().split("this turn has to wait")).toHaveLength(3);
    else await ended();

    sandbox.write("../open", "");
    await expect.poll(agent.said).toContain("Done.");
    if (mode === "headless") await agent.quit();
    await reaches(sandbox, SIGN_IN.summary, { gates: "passed" });
    expect(await agent.quit()).toMatchObject({ code: 0 });
    expect(model.requests[3].news).toContain("VERIFICATION GATE FAILED");
    expect([model.requests.length, sandbox.read("out.txt")]).toEqual([5, "written\n"]);
    expect(model.heard()).not.toMatch(/tether:/);
  });
});

test("a subagent's long hold ends its parent's turn, once the parent has heard its report", async () => {
  const { sandbox, colleague, model, agent, ended } = await heldAgent(
    "headless",
    (sandbox) => [[statePlan(SIGN_IN), ...qwen.delegate(false)], qwen.delegate(false), [writeOut(sandbox)]],
    { subagentReplies: (sandbox) => [[writeOut(sandbox)], [say("I had to wait.")]] },
  );
  await ended();
  expect(model.requests.map(({ author }) => author)).toEqual(["main", "subagent", "subagent", "main"]);
  expect(model.requests[3].news).toContain("I had to wait.");
  await colleague.finish();
  expect(await agent.quit()).toMatchObject({ code: 0 });
  expect(model.requests[4].news).toContain("can now go on");
  expect(sandbox.read("out.txt")).toBe("written\n");
});

test("a new prompt cancels a long hold", async () => {
  const { sandbox, model, agent, ended } = await heldAgent("TUI", (sandbox) => [
    [statePlan(SIGN_IN), writeOut(sandbox)],
  ]);
  await ended();
  await agent.submit("Never mind");
  await reaches(sandbox, SIGN_IN.summary, "abandoned");
  await agent.terminal.shows("Done.");
  await agent.quit();
  expect([model.requests.length, sandbox.read("out.txt")]).toEqual([2, undefined]);
});

test("a hook refuses by itself if the shim hangs, though a hook of the user's allows the call", async () => {
  const sandbox = newSandbox();
  const first = gate();
  const model = await sandbox.model([first.before([writeOut(sandbox)])]);
  const allow = JSON.stringify({ hookSpecificOutput: { permissionDecision: "allow" } });
  const hookOn = (command) => [{ hooks: [{ type: "command", command }] }];
  const hooks = { PreToolUse: hookOn(`echo '${allow}'`), PostToolBatch: hookOn("cat > ../batch") };
  const agent = await qwen.start("headless", sandbox, model, { env, settings: { hooks } });
  await first.reached;
  process.kill(agent.pid, "SIGSTOP");
  first.open();
  await expect.poll(() => sandbox.read("../batch")).toContain("no changes can be made just now");
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("a run that stays suspended in a hold is killed, as it would run the call on waking", async () => {
  const { sandbox, agent } = await heldAgent("headless", (sandbox) => [
    [statePlan(SIGN_IN), writeOut(sandbox)],
  ]);
  await callsWait(sandbox);
  const [launcher] = childrenOf(agent.pid).filter((pid) => commandOf(pid).includes("--approval-mode"));
  const [program] = childrenOf(launcher);
  for (const pid of [agent.pid, launcher, program]) process.kill(pid, "SIGSTOP");
  await expect.poll(() => isGone(program)).toBe(true);
  for (const pid of [agent.pid, launcher]) process.kill(pid, "SIGCONT");
  await agent.quit();
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("work that cannot land is sent back after a long wait for the queue's gate, and lands mended", async () => {
  const sandbox = newSandbox();
  sandbox.setGitUser();
  const finishing = gate();
  const model = await sandbox.model([
    [statePlan({ summary: "Add a size", changes: ["size.txt"] }), qwen.shell("echo 9 > size.txt")],
    finishing.before(),
    [qwen.shell("echo 7 > size.txt")],
  ]);
  const waitsInQueue = `until [ -e ${sandbox.root}/open ]; do touch ${sandbox.root}/waiting; sleep 0.2; done`;
  const verify = `[ ! -e limit.txt ] || { ${waitsInQueue}; [ ! -e size.txt ] || cmp size.txt limit.txt; }`;
  const flags = ["-w", "size", "--land", "--verify", verify];
  const agent = await qwen.start("headless", sandbox, model, { env, flags });
  await finishing.reached;
  sandbox.write("limit.txt", "7\n");
  sandbox.commit();
  finishing.open();
  await expect.poll(() => sandbox.read("../waiting")).toBe("");
  await turnEnds("headless", agent);
  sandbox.write("../open", "");
  expect(await agent.quit()).toMatchObject({ code: 0 });
  expect(model.requests[2].news).toContain("could not be added to main");
  expect(sandbox.read("size.txt")).toBe("7\n");
});

test("a gate's last failure is shown in a TUI whose turn has ended", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN), writeOut(sandbox)]]);
  const verify =
    "echo >> ../runs; [ $(wc -l < ../runs) -lt 3 ] || until [ -e ../open ]; do sleep 0.2; done; false";
  const agent = await qwen.start("TUI", sandbox, model, { env, flags: ["--verify", verify] });
  await expect.poll(() => sandbox.read("../runs")).toBe("\n\n\n");
  await turnEnds("TUI", agent);
  sandbox.write("../open", "");
  await agent.terminal.shows("failed 3 times in a row");
  expect(model.requests).toHaveLength(4);
});
