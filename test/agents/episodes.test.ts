// Memory in live sessions of the real agents, in capture-only mode.
import { describe, expect, test } from "vitest";
import {
  FILES,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startClaude,
  startTui,
  write,
} from "../support/acting.ts";
import { claude } from "../support/drivers/claude.ts";
import { codex } from "../support/drivers/codex.ts";
import { opencode } from "../support/drivers/opencode.ts";
import { query } from "../support/harness.ts";
import { gate, say, statePlan } from "../support/scripted-model.mjs";

const NOTES = "<project-notes>";
const LOCKOUT = {
  summary: "Lock accounts after failed attempts",
  steps: ["Count the attempts", "Email the owner"],
  changes: ["src/auth.js"],
};
const FAILING = { "package.json": '{"scripts": {"test": "echo expected $((400 + 23)); exit 1"}}\n' };

const threads = (sandbox) =>
  query(sandbox, "SELECT record FROM threads ORDER BY rowid").map(({ record }) => JSON.parse(record));
const episodes = async (sandbox) => (await sandbox.json(["feedback"])).reverse();
const captured = (sandbox) =>
  query(sandbox, "SELECT body FROM events ORDER BY seq").map(({ body }) => JSON.parse(body));

async function run(agent, sandbox, replies, options) {
  const model = await sandbox.model(replies);
  const ended = await (await agent.start("headless", sandbox, model, options)).quit();
  return { ...ended, model };
}

test("what Claude Code left half done, with a failing gate, reaches OpenCode and then Codex", {
  timeout: 300_000,
}, async () => {
  const sandbox = newSandbox();
  sandbox.git("switch", "-qc", "lockout");
  const half = [[statePlan(LOCKOUT), write(sandbox, "attempts.txt")], [say("Counting is in.")]];
  const flags = ["--verify", "echo no mail for $((6 * 7)) owners; false"];
  const first = await run(claude, sandbox, half, { flags, prompt: "Lock accounts, but spare admins" });
  expect(first.code).toBe(3);
  expect(first.model.requests[0].raw).not.toContain(NOTES);

  const rest = [[statePlan({ summary: "Send the mail" }), opencode.write(sandbox.path("mail.txt"), "sent")]];
  const second = await run(opencode, sandbox, rest, { prompt: "Continue" });
  for (const text of [NOTES, LOCKOUT.summary, ...LOCKOUT.steps, "no mail for 42 owners", "spare admins"])
    expect(second.model.requests[0].raw).toContain(text);
  const third = await run(codex, sandbox, [], { prompt: "Where are we?" });
  expect(third.model.requests[0].raw).toContain(LOCKOUT.summary);

  const [thread, ...others] = threads(sandbox);
  expect(others).toEqual([]);
  expect(thread).toMatchObject({ objective: LOCKOUT.summary, files: ["attempts.txt", "mail.txt"] });
  const shown = [{ kind: "thread", ref: thread.id, effect: "unknown" }];
  expect(await episodes(sandbox)).toMatchObject([
    { thread: thread.id, outcome: "failed", end_reason: "gates exhausted", shown: [] },
    { thread: thread.id, outcome: "completed", shown },
    { thread: null, outcome: "completed", shown },
  ]);
  expect(JSON.stringify(captured(sandbox))).not.toContain(NOTES);
  expect(query(sandbox, "SELECT * FROM synthesis_calls")).toEqual([]);
});

test("an unrelated question in a repository with no active thread receives nothing", async () => {
  const sandbox = newSandbox();
  await run(claude, sandbox, [[statePlan(LOCKOUT)], [say("Accounts lock already.")]], {
    prompt: "Lock accounts",
  });
  await sandbox.tether(["mem", "pin", "deploy_host", "staging is in Frankfurt"]);
  expect(threads(sandbox)).toMatchObject([{ state: "dormant" }]);
  const { model } = await run(claude, sandbox, [], { prompt: "How do I centre a div?" });
  expect(model.requests[0].raw).not.toContain(NOTES);
});

describe.each([claude, opencode, codex])("$name", { timeout: 180_000 }, (agent) => {
  test("its events are captured in one shape, and a test left failing is its thread's failure", async () => {
    const sandbox = newSandbox({ files: { ...FILES, ...FAILING } });
    await run(agent, sandbox, [
      [statePlan(LOCKOUT), agent.write(sandbox.path("out.txt"), "written\n")],
      [agent.shell("echo made > made.txt")],
      [agent.shell("npm test")],
      [say("Half done.")],
    ]);
    expect(captured(sandbox)).toMatchObject([
      { type: "prompt", text: expect.stringContaining("Do the task") },
      { type: "plan", plan: LOCKOUT },
      { type: "tool", modified: ["out.txt"], failed: false },
      { type: "tool", shell: "echo made > made.txt", modified: ["made.txt"] },
      { type: "tool", shell: "npm test", failed: true, modified: [] },
      { type: "reply", text: "Half done." },
    ]);
    expect(threads(sandbox)).toMatchObject([
      {
        files: ["out.txt", "made.txt"],
        failures: [{ text: expect.stringMatching(/`npm test` was left failing.*expected 423/) }],
        handoffs: [{ text: "Half done." }],
      },
    ]);
    const [episode] = await episodes(sandbox);
    expect(episode).toMatchObject({ outcome: "failed", end_reason: "check failing" });
    expect(query(sandbox, "SELECT DISTINCT episode_id FROM events")).toEqual([{ episode_id: episode.id }]);
  });
});

test("in the TUI a new task needs a plan of its own, and a note comes once in each conversation", {
  timeout: 180_000,
}, async () => {
  const sandbox = newSandbox();
  await sandbox.tether(["mem", "pin", "cookie_name", "the session cookie is called sid"]);
  const model = await sandbox.model([
    [statePlan(SIGN_IN), write(sandbox, "first.txt")],
    [say("One. Strict or lax?")],
    [write(sandbox, "second.txt")],
    [say("Two.")],
    [write(sandbox, "unplanned.txt")],
    [statePlan(STORE), write(sandbox)],
    [say("Three.")],
    [say("Four.")],
  ]);
  const terminal = await startTui(sandbox, model);
  const ask = async (prompt, answer) => {
    const next = model.requests.length;
    await terminal.submit(prompt);
    await terminal.shows(answer);
    await expect.poll(() => captured(sandbox).at(-1)?.text).toContain(answer);
    return model.requests[next].news;
  };
  expect(await ask("Harden the session cookie name", "One.")).toContain("called sid");
  expect(await ask("Strict, for the session cookie name", "Two.")).not.toContain("called sid");
  expect(await ask("New task: expire sessions", "Three.")).not.toContain(`${NOTES}`);
  await reaches(sandbox, SIGN_IN.summary, "unmerged");
  expect(sandbox.git("status", "--porcelain")).toBe("?? first.txt\n?? out.txt\n?? second.txt\n");

  await terminal.submit("/clear");
  await reaches(sandbox, STORE.summary, "unmerged");
  expect(await ask("What is the session cookie name?", "Four.")).toContain("called sid");
  const [first, second] = threads(sandbox);
  expect(first).toMatchObject({
    requirements: ["Harden the session cookie name"],
    decisions: [{ text: "Strict or lax? The user: Strict, for the session cookie name" }],
    files: ["first.txt", "second.txt"],
  });
  expect(second).toMatchObject({ objective: STORE.summary, files: ["out.txt"] });

  process.kill(terminal.pid, "SIGKILL");
  await terminal.ended;
  expect(await episodes(sandbox)).toMatchObject([
    { thread: first.id, outcome: "completed", end_reason: "new task" },
    { thread: second.id, outcome: "completed", end_reason: "conversation left" },
    { thread: null, outcome: "interrupted" },
  ]);
});

test("commands that start at once in two worktrees, a subfolder and a symlink each get their own work's thread", {
  timeout: 180_000,
}, async () => {
  const sandbox = newSandbox();
  const [left, right] = ["left", "right"].map((branch) => sandbox.addWorktree(branch));
  const link = `${sandbox.root}/link`;
  await sandbox.start(["ln", "-s", right, link]).ended;
  const places = [
    { cwd: `${left}/src`, own: "Paint the fence", other: "Bake the bread" },
    { cwd: link, own: "Bake the bread", other: "Paint the fence" },
  ];
  await Promise.all(
    places.map(({ cwd, own }, index) =>
      sandbox.tether(["wrap", "--plan", own, "touch", `${index}.txt`], { cwd }),
    ),
  );

  const all = await Promise.all(
    [...places, { cwd: sandbox.repo }].map(async (place) => {
      const thinking = gate();
      const model = await sandbox.model([thinking.before()]);
      const { ended } = startClaude(sandbox, model, { cwd: place.cwd, prompt: "Continue" });
      await thinking.reached;
      return { ...place, told: model.requests[0].raw, finish: () => thinking.open() ?? ended };
    }),
  );
  for (const { own, other, told } of all.slice(0, 2)) {
    expect(told).toContain(own);
    expect(told).not.toContain(other);
  }
  expect(all[2].told).not.toContain(NOTES);
  await Promise.all(all.map(({ finish }) => finish()));
  expect(
    threads(sandbox)
      .map(({ branch, files }) => [branch, ...files])
      .sort(),
  ).toEqual([
    ["left", "src/0.txt"],
    ["right", "1.txt"],
  ]);
});
