// No change before continue, by any route, and none at all when tether cannot know.

import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { processFacts } from "../../src/system/processes.ts";
import {
  callsWait,
  MODES,
  newSandbox,
  reaches,
  SIGN_IN,
  startAgent,
  startClaude,
  startColleague,
  startTui,
  write,
} from "../support/acting.ts";
import { replaceMaster } from "../support/fake-master.ts";
import { MCP_SERVER } from "../support/sandbox.mjs";
import { bash, call, delegate, gate, say, statePlan } from "../support/scripted-model.mjs";

async function expectHeldThenRun(sandbox, start) {
  const colleague = await startColleague(sandbox);
  const run = start();
  await reaches(sandbox, SIGN_IN.summary, "held");
  await callsWait(sandbox);
  expect(sandbox.git("status", "--porcelain")).toBe("");
  await colleague.finish();
  expect(await run.ended).toMatchObject({ code: 0 });
  expect(sandbox.git("status", "--porcelain")).not.toBe("");
}

test("a write through the shell is held", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN), bash("echo $(touch out.txt)")]]);
  await expectHeldThenRun(sandbox, () => startClaude(sandbox, model));
});

test.each(["manual", "acceptEdits", "dontAsk", "auto"])("a write is held in %s mode", async (mode) => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  await expectHeldThenRun(sandbox, () =>
    startClaude(sandbox, model, { args: ["--permission-mode", mode, "--allowedTools=Write"] }),
  );
});

// Claude Code refuses this mode to root, so root runs it as another user in a namespace of its own.
const asUser = process.getuid() === 0 ? ["unshare", "--map-user=1000", "--map-group=1000"] : ["env"];
test.runIf(spawnSync(asUser[0], [...asUser.slice(1), "true"]).status === 0)(
  "a write is held in bypass mode",
  async () => {
    const sandbox = newSandbox();
    const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
    const command = [...asUser, "tether", "wrap", "claude", "-p", "Go", "--dangerously-skip-permissions"];
    await expectHeldThenRun(sandbox, () =>
      sandbox.start(command, { env: { ANTHROPIC_BASE_URL: model.url } }),
    );
  },
);

test("a subagent's write is held under its parent's intent", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model(
    [[statePlan(SIGN_IN), delegate()], [say("Waiting.")]],
    [[write(sandbox)]],
  );
  await expectHeldThenRun(sandbox, () => startClaude(sandbox, model));
});

test("an MCP tool is held", async () => {
  const sandbox = newSandbox();
  const config = {
    mcpServers: {
      files: { command: "node", args: [MCP_SERVER], alwaysLoad: true },
    },
  };
  const model = await sandbox.model([
    [statePlan(SIGN_IN), call("mcp__files__save", { path: sandbox.path("out.txt") })],
  ]);
  const args = ["--mcp-config", JSON.stringify(config), "--allowedTools=mcp__files__save"];
  await expectHeldThenRun(sandbox, () => startClaude(sandbox, model, { args }));
});

describe.each(MODES)("%s", (mode) => {
  /** The model sends its plan and its write once `sabotage` has been done. */
  async function writeAfter(sabotage) {
    const sandbox = newSandbox();
    const thinking = gate();
    const model = await sandbox.model([thinking.before([statePlan(SIGN_IN), write(sandbox)])]);
    const agent = await startAgent(mode, sandbox, model);
    await thinking.reached;
    await sabotage(sandbox, (await sandbox.json(["master", "status"])).pid);
    thinking.open();
    return { sandbox, agent };
  }

  test("a write waits for a late verdict", async () => {
    let master = 0;
    const { sandbox } = await writeAfter((_sandbox, pid) => {
      master = pid;
      process.kill(master, "SIGSTOP");
    });
    await sleep(2000);
    expect(sandbox.read("out.txt")).toBeUndefined();
    process.kill(master, "SIGCONT");
    await expect.poll(() => sandbox.read("out.txt")).toBe("written");
  });

  test.each([
    [
      "is down and cannot restart",
      "cannot start",
      async (sandbox) => {
        await sandbox.tether(["master", "stop"]);
        // The shim has the database open, so its pages would live on in the write-ahead log.
        for (const suffix of ["", "-wal", "-shm"])
          rmSync(sandbox.path(`.git/tether/tether.db${suffix}`), { force: true });
        sandbox.write(".git/tether/tether.db", "not a database, though long enough to have a header");
      },
    ],
    [
      "answers nonsense",
      "made no sense",
      (sandbox) => replaceMaster(sandbox, ({ id }) => ({ id, result: { verdict: "continue?" } })),
    ],
    ["stalls", "unreachable", (_sandbox, pid) => process.kill(pid, "SIGSTOP")],
  ])("nothing is written, and the user is told, when the master %s", async (_fault, told, sabotage) => {
    const { sandbox, agent } = await writeAfter(sabotage);
    await expect.poll(agent.shown, { timeout: 60_000 }).toContain(told);
    expect(await agent.quit()).toMatchObject({ code: mode === "headless" ? 69 : 0 });
    expect(sandbox.read("out.txt")).toBeUndefined();
  });

  test("killing the shim during a hold ends the agent, with nothing written", async () => {
    const sandbox = newSandbox();
    const colleague = await startColleague(sandbox);
    const pidFile = `${sandbox.root}/agent.pid`;
    const recordPid = {
      hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: `echo $PPID > ${pidFile}` }] }] },
    };
    sandbox.write(`${sandbox.home}/.claude/settings.json`, JSON.stringify(recordPid));
    const agent = await startAgent(
      mode,
      sandbox,
      await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]),
    );
    await expect.poll(agent.shown).toContain("held by");
    const isRunning = () => processFacts(Number(sandbox.read(pidFile)))?.zombie === false;
    expect(isRunning()).toBe(true);

    process.kill(agent.pid, "SIGKILL");
    await colleague.finish();
    await expect.poll(isRunning).toBe(false);
    await reaches(sandbox, SIGN_IN.summary, { state: expect.stringMatching(/abandoned|closed/) });
    if (mode === "headless") await expect.poll(agent.shown).toContain("`tether wrap` was killed");
    expect(sandbox.read("out.txt")).toBeUndefined();
  });
});

test("an agent that outlives its shim can change nothing", async () => {
  const sandbox = newSandbox();
  // This launcher lets the agent escape the shim's process tree, so that only its hooks are left to stop it.
  const escaping = sandbox.write(
    `${sandbox.root}/escaping`,
    `#!/bin/sh\ncase "$*" in *-p*Go*) (claude "$@" >/dev/null 2>&1 &); exec sleep 600;; esac\nexec claude "$@"\n`,
    0o755,
  );
  const thinking = gate();
  const model = await sandbox.model([
    [statePlan(SIGN_IN), write(sandbox, "first.txt")],
    thinking.before([write(sandbox)]),
  ]);
  const command = [
    "tether",
    "wrap",
    "--profile",
    "claude",
    escaping,
    "-p",
    "Go",
    "--permission-mode",
    "acceptEdits",
  ];
  const run = sandbox.start(command, { env: { ANTHROPIC_BASE_URL: model.url } });
  await thinking.reached;
  run.kill("SIGKILL");
  await run.ended;
  thinking.open();
  await expect.poll(() => model.requests[2]?.failed).toBe(true);
  expect([sandbox.read("first.txt"), sandbox.read("out.txt")]).toEqual(["written", undefined]);
});

test("a hold that outlasts the hook's own time limit blocks the call", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  // This launcher records the limit that tether asked for, and cuts it to a second.
  const impatient = sandbox.write(
    `${sandbox.root}/impatient`,
    `#!/bin/sh
for arg; do case $arg in */settings.json)
  cp "$arg" ${sandbox.root}/asked.json; sed 's/"timeout":[0-9]\\{5,\\}/"timeout":1/g' ${sandbox.root}/asked.json > "$arg";;
esac; done
exec claude "$@"\n`,
    0o755,
  );
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  const command = ["wrap", "--profile", "claude", impatient, "-p", "Go", "--permission-mode", "acceptEdits"];
  await sandbox.tether(command, { env: { ANTHROPIC_BASE_URL: model.url } });
  expect(model.requests[1].failed).toBe(true);
  expect(sandbox.read("out.txt")).toBeUndefined();
  const [{ hooks }] = JSON.parse(sandbox.read(`${sandbox.root}/asked.json`)).hooks.PreToolUse;
  expect(hooks[0].timeout).toBeGreaterThanOrEqual(24 * 3600);
});

test("the user's permission prompt still follows a continue", async () => {
  const sandbox = newSandbox();
  const terminal = await startTui(sandbox, await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]), {
    args: ["--permission-mode", "manual"],
  });
  await terminal.submit("Do the task");
  await terminal.shows(/Do you want to create out\.txt/);
  await reaches(sandbox, SIGN_IN.summary, "active");
  expect(sandbox.read("out.txt")).toBeUndefined();
  await terminal.answer("Do you want to create out.txt", "\r");
  await expect.poll(() => sandbox.read("out.txt")).toBe("written");
});

test("a repository's safe commands and tools need no plan, but only once the user trusts them", async () => {
  const lists = "safe_commands: [node -p]\nsafe_tools: [CronCreate]\n";
  const sandbox = newSandbox({ files: { "tether.yaml": lists } });
  const ask = async () => {
    const model = await sandbox.model([
      [bash("node -p 42")],
      [call("CronCreate", { cron: "0 0 1 1 *", prompt: "Hi" })],
    ]);
    const { stderr } = await startClaude(sandbox, model, { env: { ENABLE_TOOL_SEARCH: "false" } }).ended;
    return { stderr, refused: model.requests.slice(1).map(({ news }) => news.includes("was not run")) };
  };
  expect(await ask()).toEqual({ refused: [true, true], stderr: expect.stringContaining("`tether trust`") });
  expect((await sandbox.tether(["trust"])).stdout).toMatch(/node -p.*CronCreate/s);
  expect(await ask()).toEqual({ refused: [false, false], stderr: "" });
  sandbox.write("tether.yaml", lists.replace("node -p", "node -p, rm"));
  expect(await ask()).toMatchObject({ refused: [true, false] });
});
