// A user's own program, which imports the package by name.
import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { act, events, latestSession, newHarness } from "../../support/harness.ts";
import { PROJECT } from "../../support/sandbox.mjs";
import { tokens } from "../../support/scripted-model.mjs";

const IMPORT = 'import { Harness, Pipeline, SandboxPolicy, Skill } from "tether-agents";\n';

function writeProgram(sandbox, name, source) {
  const folder = `${sandbox.root}/app`;
  mkdirSync(`${folder}/node_modules`, { recursive: true });
  symlinkSync(PROJECT, `${folder}/node_modules/tether-agents`);
  return sandbox.write(`${folder}/${name}`, IMPORT + source);
}

/** It starts outside the repository, prints nothing of tether's, and ends by itself. */
async function outputOf(sandbox, source) {
  const program = writeProgram(
    sandbox,
    "main.mjs",
    `const cwd = ${JSON.stringify(sandbox.repo)};\n${source}`,
  );
  const { code, stdout, stderr } = await sandbox.start(["node", program], { cwd: sandbox.home }).ended;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout);
}

test("a harness has subagents with its own tools, a schema and a budget, and leaves nothing running", async () => {
  const { sandbox } = await newHarness([
    [act("agent spawn --tools ping Ping once"), act("agent wait")],
    [act("ping"), act("done Pinged"), tokens(500, 0)],
    act("done", '{"pings": 1}'),
  ]);
  const { spent, ended, seen } = await outputOf(
    sandbox,
    `const seen = [];
    const harness = new Harness({
      cwd, tools: [{ name: "ping", readOnly: true, run: () => "pong" }], subagents: 1, maxTokens: 400,
      outputSchema: { type: "object", required: ["pings"] },
      onEvent: ({ name, event }) => event?.type === "step" && seen.push(name + " " + event.output),
    });
    const spent = await harness.run("Have it pinged");
    console.log(JSON.stringify({ spent, ended: await harness.send(spent.id, "", { maxTokens: 9000 }), seen }));`,
  );
  expect(spent).toMatchObject({ failure: "tokens", subagents: [{ name: "sub1", standing: "taken" }] });
  expect(ended).toMatchObject({ state: "COMPLETED", result: '{"pings": 1}' });
  expect(seen).toEqual(["sub1 pong", "sub1 Finished."]);
});

test("a harness does what the command does, with tools of the user's own", async () => {
  const { sandbox, model } = await newHarness([
    act("price 'blue mug'", "2"),
    act("price nothing"),
    act("done"),
    act("done --ask Write it down?"),
    act("edit write total.txt", "18\n"),
    act("done 18"),
  ]);
  const { asked, ended, seen } = await outputOf(
    sandbox,
    `const price = {
      name: "price", usage: "price ITEM", description: "what it costs", readOnly: true,
      run({ args: [item], stdin }) { if (item === "nothing") throw new Error("not in stock"); return item + ": " + 9 * stdin; },
    };
    const seen = [];
    const harness = new Harness({
      cwd, model: "openai/own", tools: ["edit", price], verify: "test -s total.txt",
      skill: new Skill({ name: "shop", instructions: "Count with care." }),
      sandbox: new SandboxPolicy("workspace-write", { network: false }),
      onEvent: (event) => event.type === "step" && seen.push(event.event),
    });
    const asked = await harness.run("Price two mugs");
    console.log(JSON.stringify({ asked, ended: await harness.send(asked.id, "Yes"), seen }));`,
  );
  expect(asked).toMatchObject({ state: "WAITING_INPUT", question: "Write it down?" });
  expect(ended).toEqual(await latestSession(sandbox));
  expect(ended).toMatchObject({ state: "COMPLETED", result: "18", model: "openai/own", skill: "shop" });
  expect(seen).toEqual(["ok", "tool_error", "gate_fail", "ok", "ok", "completed"]);
  expect(events(sandbox)).toEqual(seen);
  expect(model.requests[0].body.messages[0].content).toMatch(
    /\nprice ITEM - what it costs\n.*Count with care\.$/s,
  );
  expect(model.heard()).toContain("blue mug: 18\nError: not in stock");
  expect(await sandbox.tether(["send", ended.id, "More"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no tool "price"'),
  });
});

test("a read-only session may not use a custom tool that writes", async () => {
  const { sandbox, model } = await newHarness([act("wipe"), act("done")]);
  const source = `let ran = false;
    await new Harness({ cwd, sandbox: "read-only", tools: [{ name: "wipe", run: () => String(ran = true) }] }).run("Look");
    console.log(ran);`;
  expect(await outputOf(sandbox, source)).toBe(false);
  expect(model.requests[1].news).toContain("read-only");
});

test("stopping a session does not end the program that runs it, even in a tool that never returns", async () => {
  const { sandbox } = await newHarness([act("hang"), act("done Resumed")]);
  const output = outputOf(
    sandbox,
    `import { writeFileSync } from "node:fs";
    const hang = { name: "hang", run: () => new Promise(() => writeFileSync(cwd + "/hanging", "")) };
    const harness = new Harness({ cwd, tools: [hang] });
    const { id, failure } = await harness.run("Think");
    console.log(JSON.stringify([failure, (await harness.send(id)).result]));`,
  );
  await expect.poll(() => sandbox.read("hanging")).toBe("");
  await sandbox.tether(["stop", (await latestSession(sandbox)).id]);
  expect(await output).toEqual(["stopped", "Resumed"]);
});

test("a pipeline defined in code runs, and resumes under a new definition", async () => {
  const { sandbox } = await newHarness([act("done One"), act("greet"), act("done Two")]);
  const source = `const tools = [{ name: "greet", run: () => "hello" }];
    const withLimit = (max_steps) => new Pipeline({ max_steps, stages: [
      { id: "a", goal: "{{goal}}" }, { id: "b", goal: "Greet", tools: ["greet"] } ] }, { cwd, tools });
    const failed = await withLimit(1).run("Begin");
    console.log(JSON.stringify([failed.failure, (await withLimit(2).resume(failed.id)).result]));`;
  expect(await outputOf(sandbox, source)).toEqual(["steps", "Two"]);
});

test("a program that runs many sessions is left with no more open files", async () => {
  const { sandbox } = await newHarness(Array(6).fill(act("done")));
  const source = `import { openSync, readdirSync, readlinkSync } from "node:fs";
    const isInRepository = (fd) => { try { return readlinkSync("/proc/self/fd/" + fd).startsWith(cwd); } catch {} };
    openSync(cwd); // The one to be counted, which shows that the count works.
    const counts = [];
    for (const goal of ["One", "Two", "Three"]) {
      await new Harness({ cwd }).run(goal);
      counts.push(readdirSync("/proc/self/fd").filter(isInRepository).length);
    }
    console.log(JSON.stringify(counts));`;
  // The second is the lock that shows that this process runs.
  expect(await outputOf(sandbox, source)).toEqual([2, 2, 2]);
});

test("a mistake in the options is an error that names it", async () => {
  const { sandbox, model } = await newHarness([]);
  const source = `const mistakes = [{ verfy: "x" }, { verify: [""] }, { verify: [3] }, { tools: "bash" }, { tools: [{ name: "bash", run() {} }] },
      { tools: [{ name: "x" }] }, { sandbox: "open" }, { maxSteps: 0.5 }, { cwd: cwd + "/absent" }];
    const messages = [];
    for (const each of mistakes) await (async () => new Harness({ cwd, ...each }).run("Go"))().catch((error) => messages.push(error.message));
    console.log(JSON.stringify(messages));`;
  const causes = [
    /"verfy"/,
    /verify: expected a command/,
    /verify/,
    /tools/,
    /already a tool/,
    /`run` function/,
    /open/,
    /maxSteps/,
    /absent/,
  ];
  expect(await outputOf(sandbox, source)).toEqual(causes.map((cause) => expect.stringMatching(cause)));
  expect(model.requests).toEqual([]);
});

test("its types check in a strict project, and catch misuse", async () => {
  const { sandbox } = await newHarness([]);
  const program = writeProgram(
    sandbox,
    "main.mts",
    `const skill: Skill = await Skill.load("reviewer");
    const harness = new Harness({ skill, sandbox: SandboxPolicy.readOnly(), tools: ["bash", { name: "x", run: ({ args }) => args.join() }] });
    export const steps: number = (await harness.run("Go")).steps + (await new Pipeline("p.yaml").run("Go")).stages.length;
    new Harness({ sandbox: "open" });`,
  );
  const tsc = [
    `${PROJECT}/node_modules/.bin/tsc`,
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    program,
  ];
  const { stdout } = await sandbox.start(tsc).ended;
  expect(stdout.match(/\(\d+,\d+\): error/g)).toEqual(["(5,19): error"]);
});
