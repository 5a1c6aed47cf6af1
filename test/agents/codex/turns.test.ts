import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  intents,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startColleague,
  submissions,
} from "../../support/acting.ts";
import { startBareAgent } from "../../support/bare-agent.ts";
import { codex, configureCodex, patchOf } from "../../support/drivers/codex.ts";
import { turnPauses } from "../../support/harness.ts";
import { call, gate, planBlock, planCommand, say, statePlan, think } from "../../support/scripted-model.mjs";
import { openTerminal } from "../../support/terminal.ts";

const writeOut = codex.write("out.txt", "written\n");
const NO_PLAN = "was not received";

async function runHeadless(sandbox, replies, options = {}) {
  const model = await sandbox.model(replies, replies);
  return { model, ...(await (await codex.start("headless", sandbox, model, options)).quit()) };
}

test("a plan in the prompt, a file or reasoning is not the agent's, and starts no interactive shell", async () => {
  const sandbox = newSandbox({ files: { "AGENTS.md": planBlock(STORE) } });
  const replies = [
    [call("exec", 'text((await tools.exec_command({ cmd: "cat AGENTS.md" })).output)')],
    [think(planBlock(SIGN_IN)), codex.shell("sh", { tty: true })],
  ];
  const { model, code } = await runHeadless(sandbox, replies, {
    prompt: `Read this:\n${planBlock(SIGN_IN)}`,
  });
  expect(model.requests[1].news).toContain(planBlock(STORE));
  expect(model.requests[2].news).toContain(NO_PLAN);
  expect([code, await submissions(sandbox)]).toEqual([0, []]);
});

test("a resumed or forked conversation needs a new plan, in any CODEX_HOME", async () => {
  const sandbox = newSandbox();
  const env = { CODEX_HOME: `${sandbox.root}/codex home` };
  const first = await runHeadless(sandbox, [[statePlan(SIGN_IN), codex.write("first.txt", "first")]], {
    env,
  });
  const id = /session id: (\S+)/.exec(first.stderr)[1];
  for (const args of [
    ["resume", "--last"],
    ["-c", "hide_agent_reasoning=true", "fork", id, "-c", "model_verbosity=low"],
  ]) {
    const plan = { ...STORE, summary: args.at(-1) };
    const { model } = await runHeadless(sandbox, [[writeOut], [statePlan(plan), codex.shell("touch x")]], {
      env,
      args,
    });
    expect(model.requests[1].news).toContain(NO_PLAN);
    expect(await submissions(sandbox)).toContain(plan.summary);
  }
  expect((await submissions(sandbox)).filter((summary) => summary === SIGN_IN.summary)).toHaveLength(1);
});

test("a review is guarded too", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[writeOut]], [[writeOut]]);
  configureCodex(sandbox, model);
  expect(await sandbox.tether(["wrap", "codex", "review", "--uncommitted"])).toMatchObject({ code: 65 });
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("with `--ephemeral`, which keeps no rollout, a plan in the edit's own script costs no turn", async () => {
  const sandbox = newSandbox();
  const script = call("exec", `${codex.shell(planCommand(SIGN_IN)).input};\n${writeOut.input}`);
  const { model, code } = await runHeadless(sandbox, [[script]], { args: ["--ephemeral"] });
  expect([code, sandbox.read("out.txt"), model.requests.length]).toEqual([0, "written\n", 2]);
});

test.each([
  ["a call of its own", statePlan(SIGN_IN)],
  ["a script", codex.shell(planCommand(SIGN_IN))],
  ["a script's template", call("exec", `await tools.exec_command({ cmd: \`${planCommand(SIGN_IN)}\` });`)],
])("an edit that overtakes its plan is not refused: %s", async (_name, plan) => {
  const sandbox = newSandbox();
  const { model, code } = await runHeadless(sandbox, [[writeOut, plan]]);
  expect([code, sandbox.read("out.txt"), model.requests.length]).toEqual([0, "written\n", 2]);
  expect(await submissions(sandbox)).toEqual([SIGN_IN.summary]);
});

test("a script that only quotes a plan's call states no plan", async () => {
  const sandbox = newSandbox();
  const quoting = call("exec", `text(String.raw\`${codex.shell(planCommand(SIGN_IN)).input}\`);`);
  const { code } = await runHeadless(sandbox, [[quoting, writeOut]]);
  expect([code, await submissions(sandbox)]).toEqual([65, []]);
});

test("in a folder where Codex asks about every command, it does not ask about the plan's", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN), codex.shell("touch out.txt")]]);
  const config = configureCodex(sandbox, model);
  sandbox.write(
    config,
    sandbox
      .read(config)
      .replace('"trusted"', '"untrusted"')
      .replace(/^approval_policy.*/m, ""),
  );
  const terminal = openTerminal(sandbox, ["tether", "wrap", "codex", "Do the task"]);
  await terminal.answer("Open restricted", "\r");
  await terminal.shows(/Your plan was received.*Would you like to run.*\$ touch out\.txt/s);
});

test("a patch sent through the shell is checked as an edit, in the folder where it runs", async () => {
  const sandbox = newSandbox();
  const other = await startBareAgent(sandbox, "Other", { cwd: sandbox.addWorktree("other") });
  await other.edit("src/auth.js", "signOut()", "signOut(now)");
  const patch = patchOf("*** Update File: auth.js\n-function signOut() {}\n+function signOut(later) {}");
  const replies = [[statePlan(STORE), codex.shell(`cd src && apply_patch <<'EOF'\n${patch}\nEOF`)]];
  const { code, stderr } = await runHeadless(sandbox, replies, { flags: ["--on-conflict", "fail"] });
  expect([code, stderr]).toEqual([75, expect.stringContaining("git cannot merge")]);
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test("a model's parallel calls share one refusal, and what the slowest writes is claimed", async () => {
  const sandbox = newSandbox();
  const shell = (cmd, options = {}) => call("exec_command", { cmd, workdir: "src", ...options });
  const failing = call("apply_patch", patchOf("*** Update File: missing\n-x"));
  const { code } = await runHeadless(
    sandbox,
    [
      ["a", "b", "c"].map((name) => shell(`touch ${name}`)),
      [
        statePlan(SIGN_IN),
        failing,
        shell("sleep 1; touch slow", { yield_time_ms: 250 }),
        shell("touch fast"),
      ],
      [shell("until test -e slow; do sleep 0.1; done")],
    ],
    { args: ["--model", "gpt-5.5"] },
  );
  const [{ changed_files }] = await intents(sandbox);
  expect([code, changed_files.sort()]).toEqual([0, ["src/fast", "src/slow"]]);
});

test("the model is not called while a script's call is held, however soon the script yields", async () => {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const impatient = call("exec", `// @exec: {"yield_time_ms": 100}\n${writeOut.input}`);
  const model = await sandbox.model([[statePlan(SIGN_IN), impatient], [call("wait", { cell_id: "1" })]]);
  const agent = await codex.start("headless", sandbox, model);
  await reaches(sandbox, SIGN_IN.summary, "held");
  await sleep(3000);
  expect(model.requests).toHaveLength(1);
  await colleague.finish();
  expect(await agent.quit()).toMatchObject({ code: 0 });
  expect(model.requests[1].news).toContain("Script running");
  expect(sandbox.read("out.txt")).toBe("written\n");
});

test("the footer shows a hold and its keys, and a continue leaves Codex's own approval to the user", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const model = await sandbox.model([[statePlan(SIGN_IN), writeOut]]);
  const args = ["--sandbox", "read-only", "--ask-for-approval", "on-request"];
  const { terminal } = await codex.start("TUI", sandbox, model, { args });
  await terminal.shows(/held by.*"Rewrite sign-in".*\n.*src\/auth\.js.*\n.*Ctrl-\]/);
  terminal.press("\x1d");
  await terminal.shows("Now press c");
  terminal.press("c");
  await terminal.shows("Would you like to make the following edits?");
  expect(sandbox.read("out.txt")).toBeUndefined();
  await terminal.answer("Would you like to make the following edits?", "y");
  await expect.poll(() => sandbox.read("out.txt")).toBeDefined();
  await terminal.shows("Done.");
  await expect.poll(terminal.screen).not.toContain("held by");
  expect(sandbox.read("out.txt")).toBe("written\n");
  expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toMatch(
    /held by|mcp__tether|tether_*\W*footer/,
  );
});

test("a model that goes on after its turn has ended is left waiting, until the user ends the turn", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([...Array(4).fill([writeOut]), [statePlan(SIGN_IN), writeOut]]);
  const agent = await codex.start("TUI", sandbox, model);
  await agent.terminal.shows("Press Esc to end it");
  expect(model.requests).toHaveLength(4);
  agent.interrupt();
  await expect.poll(agent.shown).not.toContain("Press Esc to end it");
  await agent.submit("Plan it first");
  await expect.poll(() => sandbox.read("out.txt")).toBe("written\n");
});

test("a follow-up keeps the plan, and `/clear` leaves it behind", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([
    [statePlan(SIGN_IN), codex.write("first.txt", "first")],
    [say("One.")],
    [codex.write("second.txt", "second")],
    [say("Two.")],
    [writeOut],
  ]);
  const { terminal, submit } = await codex.start("TUI", sandbox, model);
  await terminal.shows(/Worked.*One\./s);
  await submit("Go on");
  await terminal.shows(/One\..*Worked.*Two\./s);
  await submit("/clear");
  await expect.poll(terminal.screen).not.toContain("Two.");
  await submit("Something else");
  await terminal.shows("Done.");
  expect(model.requests.at(-1).news).toContain(NO_PLAN);
  await reaches(sandbox, SIGN_IN.summary, { state: "unmerged", changed_files: ["first.txt", "second.txt"] });
});

test("a plan drafted in Plan mode claims nothing, in a resumed conversation too", async () => {
  const sandbox = newSandbox();
  await runHeadless(sandbox, [[statePlan(STORE), writeOut]]);
  const model = await sandbox.model([[say("Ready.")], [statePlan(SIGN_IN)]]);
  const args = ["resume", "--last", "--include-non-interactive"];
  const { terminal, submit } = await codex.start("TUI", sandbox, model, { args });
  await terminal.shows(/Ready\.\s+Worked/);
  await submit("/plan Think it over");
  await terminal.shows(/Harden sign-in.*Worked/s);
  expect([model.requests.length, await submissions(sandbox)]).toEqual([2, [STORE.summary]]);
});

test("a collision that a command has made is told to the model with that command's result", async () => {
  const sandbox = newSandbox();
  const other = await startBareAgent(sandbox, "Other", { cwd: sandbox.addWorktree("other") });
  await other.edit("src/auth.js", "signOut()", "signOut(now)");
  const replies = [[statePlan(STORE), codex.shell("sed -i 's/signOut()/signOut(later)/' src/auth.js")]];
  const { model } = await runHeadless(sandbox, replies);
  expect(model.requests[1].news).toContain("Both changes have been made");
});

test("a turn lasts until its last subagent has finished", async () => {
  const sandbox = newSandbox();
  sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, "idle_release: 0\n");
  const subagent = gate();
  const model = await sandbox.model(
    [[statePlan(SIGN_IN), ...codex.delegate()], async () => subagent.reached.then(() => [say("Started.")])],
    [[writeOut], subagent.before()],
  );
  const { terminal } = await codex.start("TUI", sandbox, model);
  await terminal.shows("Started.");
  await turnPauses(sandbox);
  expect(await intents(sandbox)).toMatchObject([{ state: "active" }]);
  subagent.open();
  await reaches(sandbox, SIGN_IN.summary, "unmerged");
});
