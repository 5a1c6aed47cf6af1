// How a real Claude Code's plan is asked for, found and submitted.
import { describe, expect, test } from "vitest";
import {
  intents,
  MODES,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startAgent,
  startClaude,
  startColleague,
  submissions,
  write,
} from "../support/acting.ts";
import {
  bash,
  call,
  delegate,
  gate,
  planBlock,
  planInWords,
  say,
  statePlan,
  think,
  wordsKept,
} from "../support/scripted-model.mjs";

describe.each(MODES)("%s", (mode) => {
  test("a plan in words and by command is submitted once, though every channel shows it", async () => {
    const sandbox = newSandbox();
    const plan = { ...SIGN_IN, steps: ["Check the token", "Log failures"] };
    const model = await sandbox.model([[planInWords(plan), statePlan(plan), write(sandbox), wordsKept()]]);
    const agent = await startAgent(mode, sandbox, model);
    await expect.poll(agent.said).toContain("Done.");
    expect(await agent.quit()).toMatchObject({ code: 0 });

    expect(model.requests[0].news).toContain("state your plan");
    expect(sandbox.read("out.txt")).toBe("written");
    expect(await submissions(sandbox)).toEqual([plan.summary]);
    const [intent] = await intents(sandbox);
    expect(intent).toMatchObject({ state: "unmerged", steps: plan.steps, changed_files: ["out.txt"] });
    expect(
      sandbox.read(
        `${sandbox.home}/.claude/projects/${sandbox.repo.replace(/\W/g, "-")}/${intent.session}.jsonl`,
      ),
    ).toBeDefined();
    expect(sandbox.git("status", "--porcelain")).toBe("?? out.txt\n");
  });

  test("an edit with no plan is refused with the request for one, and runs once there is one", async () => {
    const sandbox = newSandbox();
    const model = await sandbox.model([[write(sandbox, "early.txt")], [statePlan(SIGN_IN), write(sandbox)]]);
    const agent = await startAgent(mode, sandbox, model);
    await expect.poll(agent.said).toContain("Done.");
    expect(await agent.quit()).toMatchObject({ code: 0 });
    expect(model.requests[1]).toMatchObject({
      failed: true,
      news: expect.stringContaining("::tether-plan-ready::"),
    });
    expect([sandbox.read("early.txt"), sandbox.read("out.txt")]).toEqual([undefined, "written"]);
  });

  test("a question needs no plan, and reads freely while a colleague works", async () => {
    const sandbox = newSandbox();
    await startColleague(sandbox);
    const reads = [
      call("Read", { file_path: sandbox.path("src/auth.js") }),
      bash("ls src"),
      bash("git log | head"),
    ];
    const model = await sandbox.model([reads, [say("It signs people in.")]]);
    const agent = await startAgent(mode, sandbox, model);
    await expect.poll(agent.said).toContain("It signs people in.");
    expect(await agent.quit()).toMatchObject({ code: 0 });
    expect(model.requests).toHaveLength(2);
    expect(model.requests[1].failed).toBe(false);
    for (const read of ["signOut", "store.js", "Import"]) expect(model.requests[1].news).toContain(read);
    expect(await submissions(sandbox)).toEqual(["Rewrite sign-in"]);
  });

  test("a subagent that is asked for a plan can give it itself", async () => {
    const sandbox = newSandbox();
    const model = await sandbox.model(
      [[delegate()], [say("Waiting.")]],
      [[write(sandbox, "early.txt")], [statePlan(STORE), write(sandbox)]],
    );
    await startAgent(mode, sandbox, model);
    await expect.poll(() => sandbox.read("out.txt")).toBe("written");
    expect(sandbox.read("early.txt")).toBeUndefined();
    expect(await submissions(sandbox)).toEqual([STORE.summary]);
  });
});

test("a plan block in the prompt, a file, a search, reasoning or a sentence submits nothing", async () => {
  const block = planBlock(SIGN_IN);
  const sandbox = newSandbox({ files: { "NOTES.md": `${block}\n` } });
  const model = await sandbox.model([
    [
      think(block),
      call("Read", { file_path: sandbox.path("NOTES.md") }),
      bash(`grep -c '\n${block}' NOTES.md`),
    ],
    [
      say(`The notes say ${block.replaceAll("\n", " ")}\n::tether-plan-ready:: is how they begin.`),
      write(sandbox),
      wordsKept(),
    ],
  ]);
  const { code } = await startClaude(sandbox, model, { prompt: `Look at this:\n${block}` }).ended;
  expect(model.requests[1].news).toContain(SIGN_IN.summary);
  expect({ code, written: sandbox.read("out.txt") }).toEqual({ code: 65, written: undefined });
  expect(await intents(sandbox)).toEqual([]);
});

test("a plan that follows its edit in one message costs no turn, even with the shell denied", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[write(sandbox), statePlan(SIGN_IN)]]);
  const args = ["--permission-mode", "acceptEdits", "--disallowedTools=Bash"];
  expect(await startClaude(sandbox, model, { args }).ended).toMatchObject({ code: 0 });
  expect([sandbox.read("out.txt"), model.requests.length]).toEqual(["written", 2]);
});

test("a user who is asked about every command is not asked about the plan's", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  const args = ["--permission-mode", "acceptEdits", "--settings", '{"permissions": {"ask": ["Bash"]}}'];
  const agent = await startAgent("TUI", sandbox, model, { args });
  await expect.poll(agent.said).toContain("Done.");
  expect(model.requests[1].news).toContain("Your plan was received");
  expect(sandbox.read("out.txt")).toBe("written");
});

test("several unplanned edits in one message are one refusal, so the agent gets to answer it", async () => {
  const sandbox = newSandbox();
  const edits = ["a", "b", "c", "d"].map((name) => write(sandbox, name));
  const model = await sandbox.model([edits, [statePlan(SIGN_IN), ...edits]]);
  expect(await startClaude(sandbox, model).ended).toMatchObject({ code: 0 });
  expect(sandbox.git("status", "--porcelain")).toBe("?? a\n?? b\n?? c\n?? d\n");
});

test("an opening sentinel with no usable JSON is asked about once", async () => {
  const sandbox = newSandbox();
  const broken = [say("::tether-plan-ready::\nI will harden sign-in.\n::tether-plan-end::")];
  const model = await sandbox.model([broken, broken, broken]);
  expect(await startClaude(sandbox, model).ended).toMatchObject({ code: 0 });
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].news).toContain("no JSON object");
  expect(await intents(sandbox)).toEqual([]);
});

test("a plan with too many steps is refused with the reason", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([
    [statePlan({ ...SIGN_IN, steps: Array(201).fill("Step") }), write(sandbox)],
  ]);
  expect(await startClaude(sandbox, model).ended).toMatchObject({ code: 65 });
  expect(model.requests[1].news).toContain("201 steps, and the limit is 200");
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("an agent that only ever restates its plan is resumed once", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model(Array(5).fill([statePlan(SIGN_IN)]));
  expect(await startClaude(sandbox, model).ended).toMatchObject({ code: 0 });
  expect(model.requests).toHaveLength(2);
});

test("a last message that repeats the finished plan does not resume the agent", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)], [statePlan(SIGN_IN)]]);
  await startClaude(sandbox, model).ended;
  expect(model.requests).toHaveLength(2);
  expect(await submissions(sandbox)).toEqual([SIGN_IN.summary]);
});

test("a plan that changes nothing continues at once, whatever it mentions", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const plan = { summary: "Run the tests of signIn() in src/auth.js", changes: [] };
  const model = await sandbox.model([[statePlan(plan), bash("node -p 6*7")]]);
  expect(await startClaude(sandbox, model).ended).toMatchObject({ code: 0, stderr: "" });
  expect(model.requests[1].news).toContain("42");
});

test("a new plan in the middle of a turn is held before its write, and keeps what was granted", async () => {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const model = await sandbox.model([
    [statePlan(STORE), write(sandbox, "first.txt")],
    [statePlan(SIGN_IN), write(sandbox)],
  ]);
  const run = startClaude(sandbox, model);
  await reaches(sandbox, SIGN_IN.summary, { state: "held", claims: [...STORE.changes, "first.txt"] });
  expect([sandbox.read("first.txt"), sandbox.read("out.txt")]).toEqual(["written", undefined]);
  await colleague.finish();
  expect(await run.ended).toMatchObject({ code: 0 });
  expect(sandbox.read("out.txt")).toBe("written");
});

test("sharing only a file is a notice to the agent, and no hold", async () => {
  const sandbox = newSandbox();
  const working = gate();
  startClaude(
    sandbox,
    await sandbox.model([[statePlan(SIGN_IN), write(sandbox, "first.txt")], working.before()]),
  );
  await working.reached;
  const model = await sandbox.model([
    [statePlan({ summary: "Tidy sign-out", changes: ["src/auth.js#signOut"] }), write(sandbox)],
  ]);
  expect(await startClaude(sandbox, model).ended).toMatchObject({ code: 0, stderr: "" });
  expect(model.requests[1]).toMatchObject({
    failed: false,
    news: expect.stringContaining('working on "Harden sign-in"'),
  });
});

test("with the user's own plan, the agent starts only after continue and is not asked for one", async () => {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const model = await sandbox.model([[write(sandbox)]]);
  const run = startClaude(sandbox, model, { flags: ["--plan", "Harden signIn()"] });
  await expect.poll(() => run.stderr).toContain("held by");
  expect(model.requests).toEqual([]);
  await colleague.finish();
  expect(await run.ended).toMatchObject({ code: 0 });
  expect(model.requests[0].news).toContain("While you waited");
  expect(model.heard()).not.toContain("state your plan");
  expect(sandbox.read("out.txt")).toBe("written");
});
