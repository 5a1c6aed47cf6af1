// What a session makes of calls that state a plan, and of calls that come without one.
import { expect, test } from "vitest";
import { newSandbox, SIGN_IN, STORE, submissions } from "../../support/acting.ts";
import { startBareAgent } from "../../support/bare-agent.ts";
import { planBlock, planCommand } from "../../support/scripted-model.mjs";

const BLOCK = planBlock(SIGN_IN);

async function agentWithNoPlan(options = {}) {
  const sandbox = newSandbox({ files: { "NOTES.md": BLOCK } });
  return { sandbox, agent: await startBareAgent(sandbox, "", { plan: null, ...options }) };
}

test("a command that only prints a block states that plan", async () => {
  const { sandbox, agent } = await agentWithNoPlan();
  const forms = {
    cat: planCommand,
    echo: (plan) => `echo '${planBlock(plan)}'`,
    "one line": (plan) => `echo '${planBlock(plan).replaceAll("\n", " ")}'`,
    "three echoes": (plan) => planBlock(plan).replace(/^.*$/gm, "echo '$&'"),
    printf: (plan) => `printf '${planBlock(plan).replaceAll("\n", "\\n")}\\n'`,
    silenced: (plan) => planCommand(plan).replace("\n", " >/dev/null\n"),
  };
  for (const [summary, commandFor] of Object.entries(forms)) {
    await agent.shell(commandFor({ ...SIGN_IN, summary }));
    expect(await agent.write("out.txt", summary)).toMatchObject({ ran: true });
    expect((await sandbox.json(["status"])).intents).toMatchObject([{ summary }]);
  }
});

test("a block in a file, in output, or in a command that does more is no plan", async () => {
  const { sandbox, agent } = await agentWithNoPlan();
  const attempts = [
    () => agent.shell("cat NOTES.md"),
    () => agent.shell(`echo "$(cat NOTES.md)" # ${BLOCK.replaceAll("\n", " ")}`),
    () => agent.shell(`grep -c '${BLOCK}' NOTES.md`),
    () => agent.shell(`echo '${BLOCK}' > out.txt`),
    () => agent.shell(`${planCommand(SIGN_IN)}\ntouch out.txt`),
    () => agent.write("out.txt", BLOCK),
  ];
  for (const attempt of attempts) {
    agent.prompt();
    await attempt();
    expect((await agent.write("out.txt", "")).told).toContain("was not received");
  }
  expect([sandbox.read("out.txt"), await submissions(sandbox)]).toEqual([undefined, []]);
});

test("an agent is told why a plan that shared its command with a read did not count", async () => {
  const { agent } = await agentWithNoPlan();
  expect((await agent.write("out.txt", "")).told).toContain("If you stated one, it was not received");
  expect(await agent.shell(`${planCommand(SIGN_IN)}\nls`)).toMatchObject({ ran: true });
  expect((await agent.write("out.txt", "")).told).toContain("prints it as written and does nothing else.");
});

test("a block that cannot be read is named at the next change", async () => {
  const { agent } = await agentWithNoPlan();
  await agent.shell(planCommand({ summary: "..." }));
  expect((await agent.write("out.txt", "")).told).toContain("could not be read: summary");
});

test("a plan that stays on the to-do list does not come back in a later turn", async () => {
  const { sandbox, agent } = await agentWithNoPlan();
  await agent.call({ kind: "todo", items: [BLOCK] });
  await agent.shell(planCommand(STORE));
  agent.prompt();
  await agent.call({ kind: "todo", items: [BLOCK, "Tidy up"] });
  await agent.write("out.txt", "");
  expect((await sandbox.json(["status"])).intents).toMatchObject([{ summary: STORE.summary }]);
});

test("a refusal says why the call was not taken for a read, and how little is enough", async () => {
  const { agent } = await agentWithNoPlan();
  expect((await agent.shell("ls; node -p 1")).told).toMatch(
    /^This call was not run: `node -p 1` is not known to be read-only.*"changes": \[\] is enough/s,
  );
  await agent.shell(planCommand({ summary: "Ask node", steps: undefined, changes: [] }));
  expect(await agent.shell("node -p 1")).toMatchObject({ ran: true });
});

test("after a refusal, an agent that stops on a plan to change nothing is told to carry on", async () => {
  const { agent } = await agentWithNoPlan();
  const lastMessage = planBlock({ summary: "Run the tests", changes: [] });
  expect(await agent.stop({ lastMessage })).toEqual({});
  agent.prompt();
  await agent.shell("node -p 1");
  expect((await agent.stop({ lastMessage })).resumeWith).toContain("Carry it out now");
});

test("a subagent is not promised that it will be told to carry on", async () => {
  const { agent } = await agentWithNoPlan();
  const { told } = await agent.write("out.txt", "", { author: "helper" });
  expect(told).toContain("to-do list");
  expect(told).not.toContain("you will be told");
});

test("only refusals in a row end the turn, and the user is not told of a change that was never tried", async () => {
  const { agent } = await agentWithNoPlan();
  for (let round = 0; round < 4; round++) {
    await agent.shell("node -p 1");
    expect((await agent.shell("node -p 2")).endTurn).toBeUndefined();
    await agent.read();
  }
  await agent.shell("node -p 1");
  await agent.shell("node -p 2");
  const { endTurn } = await agent.shell("node -p 3");
  expect(endTurn).toMatch(/three times in a row: `node -p 3` is not known/);
  expect(endTurn).not.toContain("tried to change");
});

test("a read in the same reply as a refusal does not break the row", async () => {
  const { agent } = await agentWithNoPlan();
  const endings = [];
  for (const reply of [100, 101, 102]) {
    await agent.call({ kind: "none" }, { reply });
    endings.push((await agent.write("out.txt", "", { reply })).endTurn);
  }
  expect(endings).toEqual([undefined, undefined, expect.stringContaining("tried to change something")]);
});

test("safe_tools frees the tools that it names, and never an edit or a command", async () => {
  const safeTools = ["mcp__docs", "mcp__db__get_*", "Skill(a.b)", "Write", "Bash"];
  const { agent } = await agentWithNoPlan({ safeTools });
  const runs = async (attempt) => agent.prompt() && (await attempt()).ran;
  const tools = ["mcp__docs__find", "mcp__db__get_row", "Skill(a.b)", "mcp__docs2__find", "Skill(a-b)"];
  const freed = [];
  for (const tool of tools) if (await runs(() => agent.call({ kind: "change", tool }))) freed.push(tool);
  expect(freed).toEqual(tools.slice(0, 3));
  expect([await runs(() => agent.write("a", "")), await runs(() => agent.shell("touch a"))]).toEqual([
    false,
    false,
  ]);
});
