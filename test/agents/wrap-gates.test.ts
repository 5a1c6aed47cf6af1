// Gates under `tether wrap`. What every agent must do with them is in the conformance suite.
import { expect, test } from "vitest";
import { openDatabase } from "../../src/store/database.ts";
import {
  intents,
  isGone,
  MAY_EDIT,
  newSandbox,
  reaches,
  SIGN_IN,
  startClaude,
  write,
} from "../support/acting.ts";
import { startBareAgent } from "../support/bare-agent.ts";
import { claude } from "../support/drivers/claude.ts";
import { codex } from "../support/drivers/codex.ts";
import { opencode } from "../support/drivers/opencode.ts";
import { call, gate, say, statePlan } from "../support/scripted-model.mjs";

const SLOW_GATE = "echo $$ > $HOME/gate.pid; exec sleep 600";

async function slowGatePid(sandbox) {
  const read = () => Number(sandbox.read(`${sandbox.home}/gate.pid`));
  await expect.poll(read).toBeGreaterThan(0);
  return read();
}

function query(sandbox, sql) {
  const database = openDatabase(sandbox.path(".git/tether/tether.db"));
  const rows = database.prepare(sql).raw().all();
  database.close();
  return rows;
}

test("a plain command keeps its own status if its gates pass, and exits 3 if not", async () => {
  const sandbox = newSandbox();
  const wrap = (verify, script) =>
    sandbox.tether(["wrap", "--verify", "true", "--verify", verify, "sh", "-c", script]);
  expect(await wrap("test -e made", "touch made; echo out; exit 7")).toMatchObject({
    code: 7,
    stdout: "out\n",
  });
  const failed = await wrap("echo why; false", "true");
  expect(failed).toMatchObject({ code: 3, stdout: "" });
  expect(failed.stderr).toMatch(/running the gate `echo why; false`.*not verified.*exited 1\]\nwhy\n$/s);
  expect(await intents(sandbox)).toEqual([]);
  expect(query(sandbox, "SELECT state, failure FROM sessions ORDER BY rowid")).toEqual([
    ["FAILED", "error"],
    ["FAILED", "gates"],
  ]);
  expect(query(sandbox, "SELECT event_type FROM turns WHERE event_type = 'gate_fail'")).toHaveLength(1);
  expect(
    query(sandbox, "SELECT command, outcome FROM evidence WHERE tree IS NOT NULL ORDER BY rowid"),
  ).toEqual([
    ["true", "passed"],
    ["test -e made", "passed"],
    ["true", "passed"],
    ["echo why; false", "failed"],
  ]);
});

test("configured gates apply to a plain command only with a plan, and once trusted", async () => {
  const sandbox = newSandbox({ files: { "tether.yaml": "verify: [exit 1]\n" } });
  const planned = () => sandbox.tether(["wrap", "--plan", "Tidy up", "true"]);
  expect(await planned()).toMatchObject({ code: 0, stderr: expect.stringContaining("tether trust") });
  await sandbox.tether(["trust"]);
  expect(await planned()).toMatchObject({ code: 3 });
  expect((await intents(sandbox)).map(({ gates }) => gates)).toEqual([null, "failed"]);
  expect(await sandbox.tether(["wrap", "--verify", "true", "true"])).toMatchObject({ code: 0 });
});

test("gates see TETHER_WRAPPED and the launch folder, and a command with only gates is not marked", async () => {
  const sandbox = newSandbox();
  const verify = 'test -n "$TETHER_WRAPPED" -a -e auth.js -a "$MINE" = kept';
  const options = { cwd: sandbox.path("src"), env: { MINE: "kept" } };
  const args = ["wrap", "--verify", verify, "sh", "-c", 'test -z "$TETHER_WRAPPED"'];
  expect(await sandbox.tether(args, options)).toMatchObject({ code: 0 });
});

test("a plain command's failure names a colleague's live edits", async () => {
  const sandbox = newSandbox();
  await (await startBareAgent(sandbox, "Other")).write("theirs.txt", "x");
  expect((await sandbox.tether(["wrap", "--verify", "false", "true"])).stderr).toContain(
    "not yours: theirs.txt",
  );
});

test.each([
  [["--verify", ""], "a gate is blank"],
  [["--sandbox", "read-only"], "confine gates only"],
  [["--verify", "true", "--sandbox", "tight"], "read-only"],
])("%j stops the launch", async (flags, why) => {
  const sandbox = newSandbox();
  const run = await sandbox.tether(["wrap", ...flags, "touch", "ran"]);
  expect([run.code, run.stderr, sandbox.read("ran")]).toEqual([1, expect.stringContaining(why), undefined]);
});

test("housekeeping runs no gates", async () => {
  const run = await newSandbox().tether(["wrap", "--verify", "false", "claude", "--version"]);
  expect(run).toMatchObject({ code: 0, stderr: "" });
});

test("a command that dies of a signal is not verified, and a signal cuts the gates short", async () => {
  const sandbox = newSandbox();
  const killed = await sandbox.tether(["wrap", "--verify", "touch ran", "sh", "-c", "kill $$"]);
  expect([killed.signal, sandbox.read("ran")]).toEqual(["SIGTERM", undefined]);

  const run = sandbox.start(["tether", "wrap", "--verify", SLOW_GATE, "true"]);
  const pid = await slowGatePid(sandbox);
  run.kill("SIGINT");
  expect(await run.ended).toMatchObject({ signal: "SIGINT" });
  await expect.poll(() => isGone(pid)).toBe(true);
});

test("--sandbox confines the gates and not the command, and an inline program works in it", async () => {
  const sandbox = newSandbox({ files: { "notas.txt": "Módulo uno\n" } });
  const confined = (verify) =>
    sandbox.tether(["wrap", "--sandbox", "read-only", "--verify", verify, "touch", "made"]);
  expect(await confined("awk '/Módulo/ { n++ } END { exit n != 1 }' notas.txt")).toMatchObject({ code: 0 });
  expect(await confined("awk '/Capítulo/ { n++ } END { exit n != 1 }' notas.txt")).toMatchObject({ code: 3 });
  expect(await confined("touch by-gate")).toMatchObject({ code: 3 });
  expect([sandbox.read("made"), sandbox.read("by-gate")]).toEqual(["", undefined]);
});

test("--no-network keeps a gate from a server that it could otherwise reach", async () => {
  const sandbox = newSandbox();
  const { url } = await sandbox.model([]);
  const flags = ["--verify", `node -e 'fetch("${url}")'`];
  expect(await sandbox.tether(["wrap", ...flags, "true"])).toMatchObject({ code: 0 });
  expect(await sandbox.tether(["wrap", "--no-network", ...flags, "true"])).toMatchObject({ code: 3 });
});

test("a sandbox that cannot be used stops the launch", async () => {
  const sandbox = newSandbox();
  sandbox.write(`${sandbox.bin}/bwrap`, "#!/bin/sh\necho 'bwrap: no permission' >&2\nexit 1\n", 0o755);
  const run = await sandbox.tether(["wrap", "--sandbox", "read-only", "--verify", "true", "touch", "ran"]);
  expect([run.code === 0, run.stderr, sandbox.read("ran")]).toEqual([
    false,
    expect.stringContaining("no permission"),
    undefined,
  ]);
});

test("a headless agent that changed nothing keeps its status, and is said to be unchecked", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[say("Two functions.")]]);
  const run = await startClaude(sandbox, model, { flags: ["--verify", "false"] }).ended;
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining("the gates were not run") });
  expect(query(sandbox, "SELECT state, result FROM sessions")).toEqual([["COMPLETED", "Two functions."]]);
});

test.each([
  ["test -e out.txt", 1, "passed"],
  ["false", 3, "failed"],
])("changes that no stop verified are checked at exit: %s", async (verify, code, gates) => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  const options = { flags: ["--verify", verify], args: [...MAY_EDIT, "--max-turns=1"] };
  expect(await startClaude(sandbox, model, options).ended).toMatchObject({ code });
  expect(await intents(sandbox)).toMatchObject([{ gates }]);
});

test("an interrupted headless agent is not kept waiting for its gates", async () => {
  const sandbox = newSandbox();
  const pause = gate();
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)], pause.before()]);
  const run = startClaude(sandbox, model, { flags: ["--verify", "touch ran"] });
  await pause.reached;
  run.kill("SIGINT");
  expect(await run.ended).toMatchObject({ code: 3, stderr: expect.stringContaining("interrupted") });
  expect(sandbox.read("ran")).toBeUndefined();
});

test("gates follow an agent into another worktree", async () => {
  const sandbox = newSandbox();
  const moved = sandbox.path(".claude/worktrees/moved");
  const model = await sandbox.model([
    [statePlan(SIGN_IN), call("Write", { file_path: `${moved}/out.txt`, content: "x" })],
  ]);
  const options = { flags: ["--verify", "test -e out.txt"], args: [...MAY_EDIT, "--worktree", "moved"] };
  expect(await startClaude(sandbox, model, options).ended).toMatchObject({ code: 0 });
  expect(await intents(sandbox)).toMatchObject([{ worktree: moved, gates: "passed" }]);
});

test.each([claude, codex, opencode])(
  "$name shows a running gate, keeps its claims meanwhile, and lets its user abort it",
  { timeout: 180_000 },
  async (driver) => {
    const sandbox = newSandbox({ files: { "tether.yaml": "idle_release: 0.1\n" } });
    const model = await sandbox.model([
      [statePlan(SIGN_IN), driver.write(sandbox.path("out.txt"), "x\n")],
      [say("Done.")],
      gate().before(),
    ]);
    const agent = await driver.start("TUI", sandbox, model, { flags: ["--verify", SLOW_GATE] });
    const pid = await slowGatePid(sandbox);
    await expect.poll(agent.shown).toContain("running the gate");
    await reaches(sandbox, SIGN_IN.summary, { state: "active", idle: false });
    await (driver === opencode ? agent.submit("Never mind") : agent.interrupt());
    await expect.poll(() => isGone(pid)).toBe(true);
    await expect.poll(agent.shown).not.toContain("running the gate");
    expect(await intents(sandbox)).toMatchObject([{ gates: null }]);
    if (driver !== claude) return;
    await agent.quit();
    await expect.poll(agent.shown).toContain("the gates have not run on the last changes");
  },
);
