import fs from "node:fs";
import { expect, test } from "vitest";
import { newSandbox, reaches, SIGN_IN, startClaude, write } from "../support/acting.ts";
import { act, newHarness } from "../support/harness.ts";
import { gate, statePlan } from "../support/scripted-model.mjs";

const GOAL = "Add a user argument to src/auth.js#signIn";
const ADD_ARGUMENT = act("edit replace src/auth.js 'signIn()' 'signIn(user)'");
const refusal = (message, code = 1) => ({ code, stderr: expect.stringMatching(message) });

async function newThread(sandbox, ...args) {
  const { id } = await sandbox.json(["thread", "create", "Expire sessions", ...args]);
  const thread = (command, ...rest) => sandbox.tether(["thread", command, id.slice(0, 6), ...rest]);
  return { id, thread, show: () => sandbox.json(["thread", "show", id]) };
}

test("a thread completes only once each required step has evidence and the user's word", async () => {
  const sandbox = newSandbox();
  const { thread, show } = await newThread(sandbox, "--step", "Add a TTL", "--step", "Sweep");
  await thread("add-step", "Polish", "--optional");
  const check = ["--run", "grep ttl src/store.js"];
  expect(await thread("complete")).toMatchObject(refusal(/step 1: Add a TTL\n.*step 2: Sweep\n.*Verify/));
  expect(await thread("verify", "1")).toMatchObject(refusal(/no check has passed/));
  expect(await thread("verify", "1", ...check)).toMatchObject(refusal(/nothing was verified.*exited 1/s, 3));
  expect(await thread("verify", "1", "--run", "true")).toMatchObject(
    refusal(/`grep ttl src\/store.js` failed/),
  );

  sandbox.write("src/store.js", "ttl");
  expect(await thread("verify", "1", "--run", "date > made.txt")).toMatchObject(
    refusal(/files changed while/),
  );
  expect((await thread("verify", "1", ...check)).stdout).toMatch(/Still unverified:\n {2}step 2: Sweep\n$/);
  sandbox.write("src/store.js", "ttl, edited");
  expect(await thread("verify", "2")).toMatchObject(refusal(/no check has passed/));
  sandbox.write("src/store.js", "ttl");
  sandbox.commit();
  expect(await thread("verify", "2")).toMatchObject({ code: 0 });
  expect(await thread("complete")).toMatchObject({ code: 0 });

  const verification = { tree: sandbox.git("rev-parse", "HEAD^{tree}").trim(), commands: [check[1]] };
  expect(await show()).toMatchObject({
    state: "completed",
    steps: [{ verification }, { verification }, { state: "open", required: false }],
    failures: [{ resolved_at: expect.any(String) }],
  });
  expect(await sandbox.json(["thread", "list"])).toEqual([]);
  expect(await thread("add-step", "More")).toMatchObject(refusal(/is completed. Run `tether thread resume/));
});

test("neither a wrapped command nor a run can give the user's word, or waive a step", async () => {
  const sandbox = newSandbox();
  const { id, thread, show } = await newThread(sandbox, "--step", "Sweep");
  const script = [
    `verify ${id} --all --run true`,
    `complete ${id}`,
    `drop ${id}`,
    `add-step ${id} Sweep --optional`,
  ]
    .map((command) => `tether thread ${command}`)
    .join("; ");
  const wrap = (text) => sandbox.tether(["wrap", "--plan", "Tidy the readme", "sh", "-c", text]);
  expect((await wrap(script)).stderr.match(/is the user's decision/g)).toHaveLength(4);
  expect(await show()).toMatchObject({ version: 1 });
  await thread("drop");
  expect(await wrap(`tether thread resume ${id}`)).toMatchObject(refusal(/the user's decision/));

  const { model, run } = await newHarness([
    act("bash tether thread verify 1a2b --all --run true"),
    act("done"),
  ]);
  await run("--sandbox", "full-access", "Look around");
  expect(model.requests[1].news).toContain("is the user's decision");
});

test("bad input and old versions change nothing", async () => {
  const sandbox = newSandbox();
  const { thread, show } = await newThread(sandbox, "--step", "Sweep");
  const touch = ["--run", "touch ran"];
  const updates = [
    ["add-step", "x"],
    ["verify", "1", ...touch],
    ["checkpoint"],
    ["handoff"],
    ["resume"],
    ["complete"],
    ["drop"],
  ];
  const cases = [
    ...updates.map((update) => [[...update, "--if-version", "2"], /at version 1, not 2/]),
    [["verify", "9", ...touch], /no step 9/],
    [["verify", "first"], /not the number of a step/],
    [["verify"], /numbers of steps, or --all/],
    [["verify", "--all", "--run", " "], /is blank/],
    [["add-step", " "], /is blank/],
    [["checkpoint", "--decision", ""], /is blank/],
  ];
  for (const [args, message] of cases) expect(await thread(...args)).toMatchObject(refusal(message));
  expect(sandbox.read("ran")).toBeUndefined();
  expect(await show()).toMatchObject({ version: 1 });
  expect(await thread("verify", "1", "--run", "true", "--if-version", "1")).toMatchObject({ code: 0 });
});

test("racing processes lose no update, and only one wins a version", async () => {
  const { thread, show } = await newThread(newSandbox());
  const names = ["a", "b", "c", "d", "e", "f"];
  await Promise.all(names.map((name) => thread("add-step", name)));
  const { version, steps } = await show();
  expect([version, steps.map(({ text }) => text).sort()]).toEqual([7, names]);
  const ended = await Promise.all(names.map((name) => thread("checkpoint", name, "--if-version", "7")));
  expect(ended.map(({ code }) => code).sort()).toEqual([0, 1, 1, 1, 1, 1]);
});

test("a checkpoint and a handoff reach the next session, until the thread is dropped", async () => {
  const sandbox = newSandbox();
  const { thread, show } = await newThread(sandbox, "--require", "No new \x1b[2Jdependency");
  await thread("checkpoint", "TTL works", "--decision", "Keep UTC", "--failure", "Timers leak");
  const [commit, tree] = sandbox.git("rev-parse", "HEAD", "HEAD^{tree}").split("\n");
  expect(await show()).toMatchObject({ checkpoints: [{ text: "TTL works", commit, tree, session: null }] });
  const told = /Expire sessions.*No new \[2Jdependency.*Timers leak.*Keep UTC.*Docs are left/s;
  const context = async () => (await sandbox.json(["context", "Go on"])).text;
  expect((await thread("handoff", "Docs are left")).stdout).toMatch(told);
  expect(await context()).toMatch(told);
  expect((await thread("show")).stdout).toMatch(/Keep UTC.*TTL works \(commit.*the user created it/s);
  await thread("drop");
  expect(await context()).toBe("");
});

test("each worktree has its own thread, from a subfolder or a symlink too, until one is resumed elsewhere", async () => {
  const sandbox = newSandbox();
  const [one, two, link] = [sandbox.addWorktree("one"), sandbox.addWorktree("two"), `${sandbox.root}/link`];
  fs.symlinkSync(two, link);
  const create = (objective, cwd) => sandbox.json(["thread", "create", objective], { cwd });
  const [first] = await Promise.all([create("First", `${one}/src`), create("Second", link)]);
  const objectiveIn = async (cwd) =>
    /objective: (\w+)/.exec((await sandbox.json(["context", "Go on"], { cwd })).text)?.[1];
  expect(await Promise.all([one, `${two}/src`, sandbox.repo].map(objectiveIn))).toEqual([
    "First",
    "Second",
    undefined,
  ]);

  sandbox.write(`${one}/only-here`, "");
  await sandbox.json(["thread", "verify", first.id, "--all", "--run", "test -f only-here"], { cwd: two });
  await sandbox.json(["thread", "resume", first.id], { cwd: link });
  expect(await objectiveIn(two)).toBe("First");
});

test("a thread goes dormant when its work lands, and stays active once resumed", async () => {
  const { sandbox, run } = await newHarness([ADD_ARGUMENT, act("done")]);
  sandbox.git("switch", "--create", "work");
  await run("--verify", "true", GOAL);
  const [{ id }] = await sandbox.json(["thread", "list"]);
  sandbox.commit();
  sandbox.git("switch", "main");
  sandbox.git("merge", "work");
  await sandbox.tether(["master", "stop"]);

  expect(await sandbox.json(["thread", "list"])).toEqual([]);
  await sandbox.json(["thread", "resume", id]);
  expect(await sandbox.json(["thread", "show", id])).toMatchObject({
    state: "active",
    branch: "main",
    transitions: [{}, { to: "dormant", reason: "its work landed" }, { to: "active" }],
    episodes: [{ prompt: GOAL, outcome: "completed" }],
  });
  expect(await sandbox.tether(["thread", "verify", id, "--all"])).toMatchObject({ code: 0 });
});

test("an agent that waited is told the other thread's decisions, and the gate that failed at its very end", async () => {
  const { sandbox, model } = await newHarness([act("done")]);
  const working = gate();
  const replies = [[statePlan(SIGN_IN), write(sandbox)], working.before()];
  const flags = ["--verify", "echo 3 tests $((1 + 1))bad; false"];
  const claude = startClaude(sandbox, await sandbox.model(replies), { flags });
  await working.reached;
  await expect.poll(() => sandbox.json(["thread", "list"])).toHaveLength(1);
  const [{ id }] = await sandbox.json(["thread", "list"]);
  await sandbox.json(["thread", "checkpoint", id, "--decision", "Hash with argon2"]);
  const running = sandbox.start(["tether", "run", GOAL]);
  await reaches(sandbox, GOAL, "held");

  working.open();
  expect(await claude.ended).toMatchObject({ code: 3 });
  await running.ended;
  expect(model.requests[0].news).toMatch(
    /Decided in their work: Hash with argon2\nFailed in their work.*3 tests 2bad/,
  );
});

test("more requirements than a thread keeps are refused, and not dropped", async () => {
  const requirements = Array.from({ length: 30 }, (_, index) => `--require=Rule ${index}`);
  const created = await newSandbox().tether(["thread", "create", "Comply", ...requirements]);
  expect(created).toMatchObject(refusal(/at most 29 requirements/));
});

test("free text needs no quotes, but the rest of an option's text is not taken for it", async () => {
  const sandbox = newSandbox();
  const { thread, show } = await newThread(sandbox, "at", "night", "--step", "Add a TTL");
  await thread("add-step", "Sweep", "them", "--optional");
  await thread("checkpoint", "TTL", "works");
  await thread("handoff", "docs", "are", "left");
  expect(await thread("checkpoint", "--decision", "Keep", "UTC", "times")).toMatchObject(
    refusal(/in quotes/),
  );
  expect(await show()).toMatchObject({
    objective: "Expire sessions at night",
    steps: [{ text: "Add a TTL" }, { text: "Sweep them", required: false }],
    checkpoints: [{ text: "TTL works" }],
    handoffs: [{ text: "docs are left" }],
  });
});
