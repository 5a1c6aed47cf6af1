// Following a real Claude Code through follow-ups, plan mode, resumes and its transcript's whereabouts.
import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import {
  intents,
  MAY_EDIT,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startClaude,
  startColleague,
  startTui,
  submissions,
  write,
} from "../support/acting.ts";
import { bash, call, delegate, gate, say, statePlan } from "../support/scripted-model.mjs";

const OWN_ID = "0b9c1d1e-5f0a-4c57-9a56-3c1f6a7e8d90";

/** Throws until there is one. */
function transcriptOf(sandbox) {
  const projects = `${sandbox.home}/.claude/projects`;
  return join(
    projects,
    readdirSync(projects, { recursive: true }).find((name) => name.endsWith(".jsonl")),
  );
}

test("a follow-up keeps the plan, and is admitted again at its first change", async () => {
  const sandbox = newSandbox();
  sandbox.write("tether.yaml", "idle_release: 0\n");
  const model = await sandbox.model([
    [statePlan(SIGN_IN), write(sandbox, "first.txt")],
    [say("One.")],
    [write(sandbox)],
    [say("Two.")],
  ]);
  const terminal = await startTui(sandbox, model);
  await terminal.submit("Do the task");
  const { id } = await reaches(sandbox, SIGN_IN.summary, "unmerged");

  const colleague = await startColleague(sandbox);
  await terminal.submit("And a little more");
  await reaches(sandbox, SIGN_IN.summary, { id, state: "held" });
  await terminal.shows("held by");
  expect(sandbox.read("out.txt")).toBeUndefined();
  await colleague.finish();
  await terminal.shows("Two.");
  expect(sandbox.read("out.txt")).toBe("written");
});

test("a follow-up's write is judged by the new plan in its own message, not by the old one", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const model = await sandbox.model([
    [statePlan(STORE), write(sandbox, "first.txt")],
    [say("One.")],
    [statePlan(SIGN_IN), write(sandbox)],
  ]);
  const terminal = await startTui(sandbox, model);
  await terminal.submit("Do the task");
  await reaches(sandbox, STORE.summary, { idle: true });
  await terminal.submit("Now sign-in");
  await terminal.shows("held by");
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("a plan to change nothing does not carry over to a follow-up's edit", async () => {
  const sandbox = newSandbox();
  const runTests = [statePlan({ summary: "Run the tests", changes: [] }), bash("node -e 0")];
  const model = await sandbox.model([
    runTests,
    [say("They pass.")],
    [write(sandbox)],
    [say("I need a plan.")],
  ]);
  const terminal = await startTui(sandbox, model);
  await terminal.submit("Do the tests pass?");
  await terminal.shows("They pass.");
  await terminal.submit("Then change something");
  await terminal.shows("I need a plan.");
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("/clear ends the intent, and the next change needs a plan of its own", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([
    [statePlan(SIGN_IN), write(sandbox, "first.txt")],
    [say("One.")],
    [write(sandbox, "unplanned.txt")],
    [statePlan(STORE), write(sandbox)],
  ]);
  const terminal = await startTui(sandbox, model);
  await terminal.submit("Do the task");
  await reaches(sandbox, SIGN_IN.summary, { idle: true });
  await terminal.submit("/clear");
  await reaches(sandbox, SIGN_IN.summary, "unmerged");
  await terminal.submit("Another task");
  await reaches(sandbox, STORE.summary, { idle: true });
  expect(sandbox.git("status", "--porcelain")).toBe("?? first.txt\n?? out.txt\n");
  expect(await submissions(sandbox)).toEqual([SIGN_IN.summary, STORE.summary]);
});

test("a plan that reaches the old transcript only after /clear is not submitted", async () => {
  const sandbox = newSandbox();
  const terminal = await startTui(sandbox, await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]));
  await terminal.submit("Do the task");
  await reaches(sandbox, SIGN_IN.summary, { idle: true });
  const transcript = await vi.waitFor(() => transcriptOf(sandbox), { timeout: 30_000 });
  await terminal.submit("/clear");
  await reaches(sandbox, SIGN_IN.summary, "unmerged");

  const planLine = sandbox
    .read(transcript)
    .split("\n")
    .find((line) => line.includes('"type":"assistant"') && line.includes(SIGN_IN.summary));
  expect(planLine).toBeDefined();
  appendFileSync(transcript, `${planLine}\n`);
  // Longer than the transcript's slowest poll.
  await new Promise((resolve) => setTimeout(resolve, 1500));
  await terminal.submit("/exit");
  await terminal.ended;
  expect(await submissions(sandbox)).toEqual([SIGN_IN.summary]);
});

test.each([["--resume", OWN_ID], ["--continue"], ["-c", "--fork-session"]])(
  "%s does not submit the old plan again, and guards the next change",
  async (...resume) => {
    const sandbox = newSandbox();
    const first = await sandbox.model([[statePlan(SIGN_IN), write(sandbox, "first.txt")]]);
    expect(
      await startClaude(sandbox, first, { args: [...MAY_EDIT, "--session-id", OWN_ID] }).ended,
    ).toMatchObject({ code: 0 });

    const second = await sandbox.model([
      [write(sandbox, "unplanned.txt")],
      [statePlan(STORE), write(sandbox)],
    ]);
    expect(await startClaude(sandbox, second, { args: [...MAY_EDIT, ...resume] }).ended).toMatchObject({
      code: 0,
    });
    expect(JSON.stringify(second.requests[0].body.messages)).toContain(SIGN_IN.summary);
    expect(sandbox.git("status", "--porcelain")).toBe("?? first.txt\n?? out.txt\n");
    expect(await submissions(sandbox)).toEqual([SIGN_IN.summary, STORE.summary]);
  },
);

test("plan mode drafts freely and claims nothing; the plan that the user approves is submitted", async () => {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const content = "# Harden sign-in\n\n1. Rewrite `signIn` in src/auth.js\n";
  const model = await sandbox.model([
    ({ news }) => [call("Write", { file_path: /\/\S+\/plans\/\S+\.md/.exec(news)[0], content })],
    [call("ToolSearch", { query: "select:ExitPlanMode" })],
    [call("ExitPlanMode")],
    [write(sandbox)],
  ]);
  const terminal = await startTui(sandbox, model, {
    args: ["--permission-mode", "plan", "--allowedTools=Write"],
  });
  await terminal.submit("Plan the task");
  await terminal.shows("Would you like to proceed?");
  expect(await submissions(sandbox)).toEqual(["Rewrite sign-in"]);

  await terminal.answer("Would you like to proceed?", "\r");
  await reaches(sandbox, "Harden sign-in", { state: "held", steps: ["Rewrite `signIn` in src/auth.js"] });
  expect(sandbox.read("out.txt")).toBeUndefined();
  await colleague.finish();
  await expect.poll(() => sandbox.read("out.txt")).toBe("written");
});

test("a plan stated in plan mode is not submitted, and the agent is not told to carry it out", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN)]]);
  expect(await startClaude(sandbox, model, { args: ["--permission-mode", "plan"] }).ended).toMatchObject({
    code: 0,
  });
  expect(model.requests).toHaveLength(1);
  expect(await intents(sandbox)).toEqual([]);
});

test("an agent that makes its own worktree is seen there", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN)]]);
  await startClaude(sandbox, model, { args: ["--worktree", "side"] }).ended;
  expect(await intents(sandbox)).toMatchObject([
    { worktree: sandbox.path(".claude/worktrees/side"), branch: "worktree-side" },
  ]);
});

test.each([
  ["underscores, dots and Cyrillic", { folder: "my_repo.v2/проект" }],
  ["a 220-character path", { folder: `${"deep/".repeat(40)}repo` }],
  ["CLAUDE_CONFIG_DIR", { configFolder: "elsewhere" }],
])("the transcript is found with %s", async (_name, { folder = "repo", configFolder }) => {
  const sandbox = newSandbox({ folder });
  const config = `${sandbox.home}/${configFolder ?? ".claude"}`;
  // Only the transcript carries a subagent's words, so its plan shows that the right file was read.
  const model = await sandbox.model([[delegate()]], [[statePlan(SIGN_IN), write(sandbox)]]);
  const run = startClaude(sandbox, model, { env: configFolder ? { CLAUDE_CONFIG_DIR: config } : {} });
  expect(await run.ended).toMatchObject({ code: 0 });
  expect(readdirSync(`${config}/projects`)).toHaveLength(1);
  expect(await submissions(sandbox)).toEqual([SIGN_IN.summary]);
});

test("a malformed line in the real transcript is logged, without its text, and the run goes on", async () => {
  const sandbox = newSandbox();
  const thinking = gate();
  const run = startClaude(
    sandbox,
    await sandbox.model([thinking.before([statePlan(SIGN_IN), write(sandbox)])]),
  );
  await thinking.reached;
  appendFileSync(await vi.waitFor(() => transcriptOf(sandbox), { timeout: 30_000 }), '{"secret": \n');
  thinking.open();
  expect(await run.ended).toMatchObject({ code: 0, stderr: "" });
  expect(sandbox.read("out.txt")).toBe("written");
  expect(sandbox.read(".git/tether/logs/shim.log")).toContain("skipped a malformed transcript line");
  expect(sandbox.read(".git/tether/logs/shim.log")).not.toContain("secret");
});

const WAITS_FOR_INPUT = ["--input-format=stream-json", "--output-format=stream-json", "--verbose"];

test("a headless run whose transcript never appears exits 124", async () => {
  const sandbox = newSandbox();
  const options = { args: WAITS_FOR_INPUT, input: null, env: { TETHER_TRANSCRIPT_TIMEOUT_SECS: "2" } };
  const run = await startClaude(sandbox, await sandbox.model([]), options).ended;
  expect(run).toMatchObject({ code: 124, stderr: expect.stringContaining("TETHER_TRANSCRIPT_TIMEOUT_SECS") });
});

test("an agent that quits before it has a transcript ends the wait, with its own status", async () => {
  const sandbox = newSandbox();
  const run = await startClaude(sandbox, await sandbox.model([]), { args: ["--no-such-option"] }).ended;
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("unknown option") });
});

test.each([
  ["has appeared", []],
  ["is turned off, and a hook has fired", ["--no-session-persistence"]],
])("the time limit does not touch a run whose transcript %s", async (_name, args) => {
  const sandbox = newSandbox();
  for (const other of ["opencode", "codex"]) rmSync(`${sandbox.bin}/${other}`);
  await sandbox.tether(["doctor"]);
  const thinking = gate();
  const model = await sandbox.model([thinking.before([statePlan(SIGN_IN), write(sandbox)])]);
  const run = startClaude(sandbox, model, {
    args: [...MAY_EDIT, ...args],
    env: { TETHER_TRANSCRIPT_TIMEOUT_SECS: "5" },
  });
  await thinking.reached;
  setTimeout(thinking.open, 5500);
  expect(await run.ended).toMatchObject({ code: 0 });
  expect(sandbox.read("out.txt")).toBe("written");
});

test("in the TUI the time limit only starts with the first prompt", async () => {
  const sandbox = newSandbox();
  const terminal = await startTui(sandbox, await sandbox.model([]), {
    env: { TETHER_TRANSCRIPT_TIMEOUT_SECS: "3" },
  });
  await new Promise((resolve) => setTimeout(resolve, 4500));
  await terminal.submit("A question");
  await terminal.shows("Done.");
  await terminal.submit("/exit");
  expect(await terminal.ended).toMatchObject({ code: 0 });
});
