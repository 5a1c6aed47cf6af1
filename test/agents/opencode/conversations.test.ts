import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { describe, expect, test } from "vitest";
import {
  intents,
  logOf,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startColleague,
  submissions,
} from "../../support/acting.ts";
import { startBareAgent } from "../../support/bare-agent.ts";
import { behindScript, opencode, openTui, startRun, startTui } from "../../support/drivers/opencode.ts";
import { query } from "../../support/harness.ts";
import { call, gate, planBlock, say, statePlan, think } from "../../support/scripted-model.mjs";

const write = (sandbox, name) => opencode.write(sandbox.path(name), "written");

describe("a conversation with OpenCode", { timeout: 180_000 }, () => {
  test("a plan in the prompt, in a file, in reasoning or in an earlier run is not submitted", async () => {
    const decoy = `\n${planBlock(STORE)}\n`;
    const sandbox = newSandbox({ files: { "notes.md": decoy } });
    const model = await sandbox.model([
      [statePlan(SIGN_IN), write(sandbox, "first.txt")],
      [say("Done.")],
      [opencode.shell("cat notes.md")],
      [think(decoy), write(sandbox, "second.txt")],
    ]);
    await startRun(sandbox, model).quit();
    const forked = await startRun(sandbox, model, { prompt: decoy, args: ["--continue", "--fork"] }).quit();
    expect(JSON.stringify(model.requests[2].body)).toContain(SIGN_IN.summary);
    expect([forked.code, sandbox.read("second.txt")]).toEqual([65, undefined]);
    expect(await submissions(sandbox)).toEqual([SIGN_IN.summary]);
  });

  test("the plan agent keeps its notes, claims nothing and is not resumed", async () => {
    const sandbox = newSandbox();
    const model = await sandbox.model([[write(sandbox, ".opencode/plans/draft.md")], [statePlan(SIGN_IN)]]);
    expect(await startRun(sandbox, model, { args: ["--agent=plan"] }).quit()).toMatchObject({ code: 0 });
    expect(sandbox.read(".opencode/plans/draft.md")).toBe("written");
    expect([model.requests.length, await submissions(sandbox)]).toEqual([2, []]);
  });

  test("a collision through the shell is told to the model after a reply in which another call failed", async () => {
    const sandbox = newSandbox();
    const other = await startBareAgent(sandbox, "Other", { cwd: sandbox.addWorktree("other") });
    await other.edit("src/auth.js", "signOut()", "signOut(now)");
    const model = await sandbox.model([
      [
        statePlan(STORE),
        opencode.edit(sandbox.path("src/store.js"), "absent", "present"),
        opencode.shell("sleep 1; sed -i 's/signOut()/signOut(later)/' src/auth.js"),
      ],
      [opencode.read(sandbox.path("src/store.js"))],
    ]);
    expect(await startRun(sandbox, model).quit()).toMatchObject({ code: 0 });
    expect(model.requests[1].news).toContain("Both changes have been made");
    expect(JSON.stringify(model.requests[2].body).match(/Both changes have been made/g)).toHaveLength(1);
  });

  test("a patch that would not merge is held before the write", async () => {
    const sandbox = newSandbox();
    const other = await startBareAgent(sandbox, "Other", { cwd: sandbox.addWorktree("other") });
    await other.edit("src/auth.js", "signOut()", "signOut(now)");
    const patchText =
      "*** Begin Patch\n*** Update File: src/auth.js\n@@\n-function signOut() {}\n+function leave() {}\n*** End Patch";
    const model = await sandbox.model([[statePlan(STORE), call("apply_patch", { patchText })]]);
    const options = { flags: ["--on-conflict", "fail"], args: ["--model=scripted/gpt-5"] };
    const run = await startRun(sandbox, model, options).quit();
    expect(run).toMatchObject({ code: 75, stderr: expect.stringContaining("git cannot merge") });
    expect(sandbox.git("status", "--porcelain")).toBe("");
  });

  test("a hold stays on screen with its keys, the hotkey lifts it, and a new session needs a new plan", async () => {
    const sandbox = newSandbox();
    await startColleague(sandbox);
    const model = await sandbox.model([
      [statePlan(SIGN_IN), write(sandbox, "first.txt")],
      [say("Done.")],
      [write(sandbox, "second.txt")],
      [say("Refused.")],
    ]);
    const agent = await opencode.start("TUI", sandbox, model);
    await expect.poll(agent.shown).toMatch(/held by .*Rewrite sign-in.* Ctrl- ?\] then c to continue/);
    agent.terminal.press("\x1d");
    await expect.poll(agent.shown).toContain("Now press c");
    agent.terminal.press("c");
    await expect.poll(agent.said).toContain("Done.");
    await expect.poll(agent.shown).not.toContain("held by");
    expect(sandbox.read("first.txt")).toBe("written");

    await agent.submit("/new");
    await agent.terminal.shows("Ask anything");
    await agent.submit("Another task");
    await expect.poll(agent.said).toContain("Refused.");
    expect(sandbox.read("second.txt")).toBeUndefined();
    await reaches(sandbox, SIGN_IN.summary, "unmerged");
  });

  test("a run that has exited on its plan waits in the terminal, and the hotkey resumes it", async () => {
    const sandbox = newSandbox();
    await startColleague(sandbox);
    const model = await sandbox.model([[statePlan(SIGN_IN)], [write(sandbox, "out.txt")]]);
    const terminal = openTui(sandbox, model, { args: ["run", "Do the task", "--title=Task"] });
    await terminal.shows("Ctrl-]");
    await expect.poll(() => childrenOf(terminal.pid)).not.toContain("opencode");
    terminal.press("\x1dc");
    expect(await terminal.ended).toMatchObject({ code: 0 });
    expect(sandbox.read("out.txt")).toBe("written");
  });

  test("after the event stream breaks, a missed plan is caught up with and an old one is not repeated", async () => {
    const sandbox = newSandbox();
    const relay = await startRelay(sandbox);
    const second = gate();
    const model = await sandbox.model([
      [statePlan(SIGN_IN), write(sandbox, "first.txt")],
      second.before([statePlan(STORE), write(sandbox, "second.txt")]),
    ]);
    const agent = await opencode.start("TUI", sandbox, model, relay.between());
    expect((await fetch(`http://127.0.0.1:${relay.port}/session`)).status).toBe(401);
    await second.reached;
    relay.cut();
    second.open();
    await expect.poll(agent.said).toContain(STORE.summary);
    expect(sandbox.read("second.txt")).toBeUndefined();
    relay.mend();
    await expect.poll(() => sandbox.read("second.txt")).toBe("written");
    expect(await intents(sandbox)).toMatchObject([{ summary: STORE.summary }]);
    const log = await logOf(sandbox);
    expect(log.filter(({ message }) => message === SIGN_IN.summary)).toHaveLength(1);
  });

  test("a turn that ends while the stream is broken is ended when it is mended", async () => {
    const sandbox = newSandbox();
    const relay = await startRelay(sandbox);
    const last = gate();
    const model = await sandbox.model([
      [statePlan(SIGN_IN), write(sandbox, "out.txt")],
      last.before([say("Over.")]),
    ]);
    const agent = await opencode.start("TUI", sandbox, model, relay.between());
    await last.reached;
    relay.cut();
    last.open();
    await agent.terminal.shows("Over.");
    await expect.poll(agent.said).not.toContain("interrupt");
    expect(await intents(sandbox)).toMatchObject([{ idle: false }]);
    relay.mend();
    await reaches(sandbox, SIGN_IN.summary, { idle: true });
  });

  test("a stream that connects between a prompt and the start of its turn does not end that turn", async () => {
    const sandbox = newSandbox();
    const relay = await startRelay(sandbox);
    const model = await sandbox.model([[opencode.shell("ls")], [say("Listed.")]]);
    const stalled = `${sandbox.root}/stalled`;
    const plugin = sandbox.write(`${sandbox.root}/stalling.js`, stallingPlugin(stalled));
    const afterTethers = `printenv OPENCODE_CONFIG_CONTENT | sed 's|"]|","file://${plugin}"]|'`;
    const agent = await startTui(sandbox, model, relay.between(`OPENCODE_CONFIG_CONTENT=$(${afterTethers})`));
    await expect.poll(() => existsSync(stalled), { timeout: 120_000 }).toBe(true);
    relay.cut();
    relay.mend();
    await expect.poll(relay.sentSinceCut).toMatch(/GET \/session\/\w+\/message/);
    rmSync(stalled);
    await agent.terminal.shows("Listed.");
    await agent.quit();
    const steps = query(sandbox, "SELECT tool_cmd FROM turns ORDER BY step");
    expect(steps.flatMap(Object.values)).toEqual(["bash ls", "done"]);
  });
});

/** Makes this file at a prompt, and keeps the turn from starting until it is gone. */
const stallingPlugin = (file) => `
  import { existsSync, writeFileSync } from "node:fs";
  export const Stalling = async () => ({
    async "chat.message"() {
      writeFileSync("${file}", "");
      while (existsSync("${file}")) await new Promise((resolve) => setTimeout(resolve, 20));
    },
  });`;

function childrenOf(pid) {
  return spawnSync("ps", ["-o", "comm=", "--ppid", String(pid)], { encoding: "utf8" }).stdout;
}

async function startRelay(sandbox) {
  const sockets = [];
  let isCut = false;
  let sent = "";
  const listen = async (server) => (await once(server.listen(0, "127.0.0.1"), "listening")) && server;
  const placeholder = await listen(createServer());
  const targetPort = placeholder.address().port;
  const server = await listen(
    createServer((near) => {
      if (isCut) return void near.destroy();
      const far = connect(targetPort, "127.0.0.1");
      for (const socket of [near, far]) sockets.push(socket.on("error", () => near.destroy()));
      near.pipe(far).pipe(near);
      near.on("data", (bytes) => {
        sent += bytes;
      });
    }),
  );
  placeholder.close();
  function cut() {
    isCut = true;
    sent = "";
    for (const socket of sockets) socket.destroy();
  }
  function mend() {
    isCut = false;
  }
  const { port } = server.address();
  /** Options that give tether the relay's port, and OpenCode another. */
  const between = (assignment = "") => ({
    ...behindScript(sandbox, `${assignment} exec opencode --port=${targetPort}`),
    args: ["--port", String(port)],
  });
  sandbox.onClose(() => server.close() && cut());
  return { port, between, cut, mend, sentSinceCut: () => sent };
}
