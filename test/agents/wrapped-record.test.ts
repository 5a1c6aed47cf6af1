// What real agents leave in the record under `tether wrap`.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { intents, MAY_EDIT, MODES, newSandbox, SIGN_IN } from "../support/acting.ts";
import { claude } from "../support/drivers/claude.ts";
import { codex } from "../support/drivers/codex.ts";
import { opencode } from "../support/drivers/opencode.ts";
import { call, gate, say, statePlan, think, tokens, wordsKept } from "../support/scripted-model.mjs";

const SECRET = `ghp_${"Zq7Lm2Xw9".repeat(4)}`;
/** As a real model does, it writes slowly and has part of its prompt cached. */
const REAL = { manner: { cachedTokens: 60, pauseMs: 250 } };

const AGENTS = [
  {
    ...claude,
    model: /^claude-/,
    spelling: { read: "edit view src/auth.js", write: "edit write out.txt", delegate: "Agent Write" },
    malformed: call("Read", { wrong: 1 }),
    carryingOn: [...MAY_EDIT, "--continue", "--fork-session"],
    clear: "/clear",
  },
  {
    ...opencode,
    model: /^scripted\/plain$/,
    spelling: { read: "edit view src/auth.js", write: "edit write out.txt", delegate: "task Write" },
    malformed: call("read", { wrong: 1 }),
    carryingOn: ["--continue", "--fork"],
    clear: "/new",
  },
  {
    ...codex,
    model: /^gpt-6\.2-sol$/,
    spelling: { read: "bash cat src/auth.js", write: "edit patch out.txt", delegate: "spawn_agent writer" },
    malformed: call("exec_command", { wrong: 1 }),
    carryingOn: ["resume", "--last"],
    clear: "/clear",
  },
];

function openRecord(sandbox) {
  const database = new Sqlite(sandbox.path(".tether/tether.db"), { readonly: true });
  onTestFinished(() => database.close());
  return (sql, ...values) => database.prepare(sql).all(...values);
}

const sum = (rows, column) => rows.reduce((total, row) => total + row[column], 0);

describe.each(AGENTS)("$name", { timeout: 180_000 }, (agent) => {
  test("a headless run records every call, word and token once, and no secret; carrying it on repeats none", async () => {
    const sandbox = newSandbox();
    const write = agent.write(sandbox.path("out.txt"), "written\n");
    const model = await sandbox.model(
      [
        [
          think("Where is it?"),
          say("Looking."),
          agent.read("src/auth.js"),
          agent.shell(`ls ${SECRET}`),
          tokens(101, 11),
          wordsKept(),
          REAL,
        ],
        [write, tokens(202, 22)],
        [statePlan(SIGN_IN), write, tokens(404, 44)],
        [agent.malformed, tokens(808, 88)],
        [...agent.delegate(), tokens(1616, 176)],
        async () => {
          // Codex would not wait for its subagent.
          const select = openRecord(sandbox);
          await expect.poll(() => select("SELECT 1 FROM turns WHERE text = 'Helped.'")).toHaveLength(1);
          return [say("Finished."), tokens(3232, 352)];
        },
      ],
      [
        [say("Helping."), agent.shell("echo helped"), tokens(6464, 704), wordsKept(), REAL],
        [say("Helped."), tokens(12928, 1408)],
      ],
    );
    const run = await agent.start("headless", sandbox, model, { prompt: `Use the key ${SECRET} here` });
    expect(await run.quit()).toMatchObject({ code: 0 });

    const select = openRecord(sandbox);
    const [session] = select("SELECT * FROM sessions");
    expect(session).toMatchObject({
      id: (await intents(sandbox))[0].session,
      kind: "wrap",
      agent: agent.name,
      state: "COMPLETED",
      goal: expect.stringMatching(/^Use the key \[REDACTED.*here$/),
      model: expect.stringMatching(agent.model),
      result: expect.stringMatching(/^(Finished|Done)\.$/),
    });
    expect(select("SELECT kind, after_step, text FROM messages")).toEqual([
      { kind: "prompt", after_step: 0, text: session.goal },
    ]);

    const turns = select("SELECT * FROM turns ORDER BY step");
    const calls = turns.filter(({ tool_cmd }) => tool_cmd && tool_cmd !== "done");
    expect(calls.map((turn) => `${turn.event_type} ${turn.tool_cmd}`)).toEqual([
      `ok ${agent.spelling.read}`,
      expect.stringMatching(/^tool_error bash ls \[REDACTED/),
      `tool_error ${agent.spelling.write}`,
      expect.stringMatching(/^ok bash cat <<'EOF'/),
      `ok ${agent.spelling.write}`,
      `syntax_error ${agent.malformed.name}`,
      `ok ${agent.spelling.delegate}`,
      "ok bash echo helped",
    ]);
    expect(turns.slice(0, 3)).toMatchObject([
      { reply: 1, text: "Looking.", thinking: "Where is it?", input_tokens: 101, output_tokens: 11 },
      { reply: 1, text: "", thinking: "", input_tokens: 0, output: expect.stringContaining("No such file") },
      { reply: 2, output: expect.stringContaining("state your plan") },
    ]);
    expect(turns.filter(({ text }) => text === "Finished.")).toMatchObject([{ input_tokens: 3232 }]);
    expect(turns.at(-1)).toMatchObject({ step: turns.length, event_type: "completed", tool_cmd: "done" });
    // A subagent's report can cost the agent one more reply, which is unscripted and counts 10 each way.
    const unscripted = (model.requests.length - 8) * 10;
    expect([sum(turns, "input_tokens"), sum(turns, "output_tokens")]).toEqual([
      101 * 255 + unscripted,
      11 * 255 + unscripted,
    ]);
    expect(
      select("SELECT kind, key FROM notes WHERE text LIKE '%signOut%' OR kind = 'deliverable' ORDER BY id"),
    ).toEqual([
      { kind: "output", key: agent.spelling.read },
      { kind: "deliverable", key: session.goal },
    ]);

    const path = realpathSync(sandbox.path(".tether/tether.db"));
    const bytes = [path, `${path}-wal`]
      .filter(existsSync)
      .map((file) => readFileSync(file, "latin1"))
      .join("");
    expect(bytes).toContain("Where is it?");
    expect(bytes.toLowerCase()).not.toContain(SECRET.slice(4, 16).toLowerCase());

    const nextModel = await sandbox.model([
      [think("Nothing is left."), say("Carried on."), tokens(77, 7), REAL],
    ]);
    await (
      await agent.start("headless", sandbox, nextModel, { prompt: "Go on", args: agent.carryingOn })
    ).quit();
    expect(nextModel.requests[0].raw).toContain("Looking.");
    expect(select("SELECT * FROM turns WHERE session_id <> ?", session.id)).toMatchObject([
      {
        step: 1,
        event_type: "completed",
        text: "Carried on.",
        thinking: "Nothing is left.",
        input_tokens: 77,
        output_tokens: 7,
      },
    ]);
  });

  test("the TUI is recorded as it runs, and a prompt after an interrupt is a correction", async () => {
    const sandbox = newSandbox();
    const stuck = gate();
    const model = await sandbox.model([
      [agent.shell("ls missing"), tokens(101, 11)],
      stuck.before(),
      [say("Corrected."), tokens(202, 22)],
      [say("Fresh start."), tokens(404, 44)],
    ]);
    const tui = await agent.start("TUI", sandbox, model);
    const submit = tui.submit ?? tui.terminal.submit;
    const select = openRecord(sandbox);
    const steps = () =>
      select("SELECT event_type, tool_cmd, text, input_tokens FROM turns ORDER BY step").map(Object.values);
    await stuck.reached;
    await expect.poll(steps).toEqual([["tool_error", "bash ls missing", "", 101]]);
    await tui.interrupt();
    await tui.terminal.shows(/(?<!to )interrupted/i);
    await submit("Not that");
    await expect.poll(steps).toHaveLength(2);
    await submit(agent.clear);
    await expect.poll(tui.said).not.toContain("Corrected");
    await submit("Next task");
    await tui.terminal.shows("Fresh start.");
    await expect.poll(steps).toHaveLength(3);
    expect(await tui.quit()).toMatchObject({ code: 0 });

    expect(steps().slice(1)).toEqual([
      ["completed", "done", "Corrected.", 202],
      ["completed", "done", "Fresh start.", 404],
    ]);
    expect(select("SELECT kind, after_step, text FROM messages ORDER BY id").map(Object.values)).toEqual([
      ["prompt", 0, "Do the task"],
      ["correction", 1, "Not that"],
      ["prompt", 2, "Next task"],
    ]);
    expect(select("SELECT state, goal, result FROM sessions")).toEqual([
      { state: "COMPLETED", goal: "Do the task", result: "Fresh start." },
    ]);
  });
});

test.each(MODES)(
  "a failed gate stands after the calls before it, though the transcript lags (%s)",
  async (mode) => {
    const sandbox = newSandbox();
    const model = await sandbox.model([
      [statePlan(SIGN_IN), claude.shell("touch wrong")],
      [say("Ready.")],
      [claude.shell("touch right")],
    ]);
    const agent = await claude.start(mode, sandbox, model, { flags: ["--verify", "sleep 2; test -e right"] });
    await expect.poll(() => model.requests.length).toBe(4);
    const select = openRecord(sandbox);
    await expect
      .poll(() => select("SELECT step, outcome FROM evidence").map(Object.values))
      .toEqual([
        [3, "failed"],
        [5, "passed"],
      ]);
    await agent.quit();
    expect(
      select("SELECT event_type, tool_cmd, input_tokens FROM turns ORDER BY step").map(Object.values),
    ).toEqual([
      ["ok", expect.stringMatching(/^bash cat /), 10],
      ["ok", "bash touch wrong", 0],
      ["gate_fail", "done", 10],
      ["ok", "bash touch right", 10],
      ["completed", "done", 10],
    ]);
  },
);

test("a command wrapped inside another has a record of its own", async () => {
  const sandbox = newSandbox();
  await sandbox.tether(["wrap", "--plan", "Outer", "tether", "wrap", "--plan", "Inner", "false"]);
  const rows = openRecord(sandbox)("SELECT id, goal, state, result FROM sessions ORDER BY goal");
  expect(rows).toMatchObject([
    { goal: "Inner", state: "FAILED", result: "it exited with status 1" },
    { goal: "Outer", id: (await intents(sandbox))[0].session },
  ]);
});
