// Subagents and background tasks, which go on while the main agent's plans change.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import {
  callsWait,
  intents,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startClaude,
  startColleague,
  startTui,
  write,
} from "../support/acting.ts";
import { call, delegate, gate, say, statePlan } from "../support/scripted-model.mjs";

const repliesTo = (model, turn) =>
  [...new Set(model.requests.map(({ author }) => author))]
    .filter((author) => author !== "main")
    .flatMap((author) => model.requests.filter((request) => request.author === author)[turn] ?? []);

test.each([
  ["an unrelated plan", STORE],
  ["a plan to change nothing", { summary: "Run the tests", changes: [] }],
])("a subagent's held write stays held when its parent states %s", async (_name, plan) => {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const parentMovesOn = gate();
  const model = await sandbox.model(
    [[statePlan(SIGN_IN), delegate()], parentMovesOn.before([statePlan(plan), call("ListAgents")])],
    [[write(sandbox)]],
  );
  const run = startClaude(sandbox, model);
  await callsWait(sandbox, 1);
  parentMovesOn.open();
  await expect.poll(() => model.requests.filter(({ author }) => author === "main")).toHaveLength(3);
  expect(sandbox.read("out.txt")).toBeUndefined();

  await colleague.finish();
  expect(await run.ended).toMatchObject({ code: 0 });
  expect(repliesTo(model, 1)[0].news).toContain("While you waited");
  expect(sandbox.read("out.txt")).toBe("written");
});

test("a plan's claims are kept for a subagent that has not written yet", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model(
    [
      [statePlan(SIGN_IN), delegate()],
      [statePlan(STORE), write(sandbox)],
    ],
    [gate().before()],
  );
  startClaude(sandbox, model);
  const claims = expect.arrayContaining([...STORE.changes, ...SIGN_IN.changes]);
  await reaches(sandbox, STORE.summary, { state: "active", claims });
});

async function twoHeldSubagents() {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const model = await sandbox.model([[statePlan(SIGN_IN), delegate(), delegate()]], [[write(sandbox)]]);
  const run = startClaude(sandbox, model);
  await callsWait(sandbox, 2);
  return { sandbox, colleague, model, run };
}

test("each held subagent gets the handoff, and neither's stale write runs", async () => {
  const { sandbox, colleague, model, run } = await twoHeldSubagents();
  sandbox.write("src/auth.js", "function signIn(token) {}\n");
  await colleague.finish();
  await run.ended;
  expect(repliesTo(model, 1).map(({ news }) => news.includes("They changed src/auth.js"))).toEqual([
    true,
    true,
  ]);
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("`replan` reaches every held subagent", async () => {
  const { sandbox, model, run } = await twoHeldSubagents();
  await sandbox.tether(["replan", (await reaches(sandbox, SIGN_IN.summary, "held")).id]);
  await run.ended;
  expect(repliesTo(model, 1).map(({ news }) => news.includes("State a new plan"))).toEqual([true, true]);
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("three subagents that are each asked for a plan do not use up one another's refusals", async () => {
  const sandbox = newSandbox();
  const allRefused = gate();
  const model = await sandbox.model(
    [[delegate(), delegate(), delegate()]],
    [[write(sandbox, "early.txt")], allRefused.before([statePlan(STORE), write(sandbox)])],
  );
  const run = startClaude(sandbox, model);
  await expect.poll(() => repliesTo(model, 1)).toHaveLength(3);
  allRefused.open();
  expect(await run.ended).toMatchObject({ code: 0 });
  expect([sandbox.read("early.txt"), sandbox.read("out.txt")]).toEqual([undefined, "written"]);
});

test("/clear keeps the claims until a background command has ended", async () => {
  const sandbox = newSandbox();
  const command = `until [ -e ${sandbox.root}/go ]; do sleep 0.1; done; touch out.txt`;
  const model = await sandbox.model([
    [statePlan(SIGN_IN), call("Bash", { command, run_in_background: true })],
    [say("Started.")],
  ]);
  const terminal = await startTui(sandbox, model);
  await terminal.submit("Do the task");
  await terminal.shows("Started.");
  await terminal.submit("/clear");
  await expect.poll(terminal.screen).not.toContain("Started.");
  await terminal.submit("Say something");
  await terminal.shows("Done.");
  await reaches(sandbox, SIGN_IN.summary, "active");
  sandbox.write(`${sandbox.root}/go`, "");
  await reaches(sandbox, SIGN_IN.summary, "closed");
  expect(sandbox.read("out.txt")).toBe("");
});

test("of two subagents in worktrees of their own that change one line, one waits for the other", async () => {
  const sandbox = newSandbox();
  const isolated = call("Agent", { ...delegate().input, isolation: "worktree" });
  const fileOf = ({ author }) => sandbox.path(`.claude/worktrees/agent-${author}/src/auth.js`);
  const edit = (request) => [
    call("Edit", {
      file_path: fileOf(request),
      old_string: "signIn()",
      new_string: `signIn(${request.author})`,
    }),
  ];
  const firstEnds = gate();
  const model = await sandbox.model(
    [[statePlan(SIGN_IN), isolated, isolated]],
    [(request) => [call("Read", { file_path: fileOf(request) })], edit, firstEnds.before()],
  );
  const run = startClaude(sandbox, model);
  await callsWait(sandbox, 1);
  await firstEnds.reached;
  const branches = readdirSync(sandbox.path(".claude/worktrees")).map((name) => `worktree-${name}`);
  expect((await intents(sandbox)).map(({ branch }) => branch).sort()).toEqual(["main", ...branches]);
  firstEnds.open();
  expect(await run.ended).toMatchObject({ code: 0 });
  expect(repliesTo(model, 2).filter(({ news }) => news.includes("While you waited"))).toHaveLength(1);
});
