import fs from "node:fs";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { newSandbox, startClaude } from "../../support/acting.ts";
import { act, latestSession, newHarness, query, scriptModel } from "../../support/harness.ts";
import { PROJECT } from "../../support/sandbox.mjs";
import { bash, cutOff, gate, httpError, say } from "../../support/scripted-model.mjs";

const PATH = "skills/fixer/SKILL.md";
const SKILL = "---\nname: fixer\n---\nFix the code. Keep changes small.\n";
const RULES = ["Use pnpm, not npm.", "Read a file before editing it."];
const LEARNED = `\n## Learned Rules\n\n- ${RULES[0]}\n- ${RULES[1]}\n`;
const STUMBLE = [act("bash cat missing.txt"), act("bash echo found"), act("done")];
const propose = (...rules) => say(JSON.stringify(rules));
const dataIn = ({ body }) => JSON.parse(body.messages.at(-1).content);

async function afterStumble(replies, { skill = ["--skill", "fixer"], files = { [PATH]: SKILL } } = {}) {
  const harness = await newHarness([...STUMBLE, ...replies], { files });
  const { id } = await harness.sandbox.json(["run", ...skill, "Fix it"]);
  harness.model.requests.length = 0;
  return { ...harness, id, retro: (...args) => harness.sandbox.tether(["retro", id, ...args]) };
}

test("--apply twice adds each rule once, and the next session with that skill receives them", async () => {
  const { sandbox, model, run, retro } = await afterStumble([propose(...RULES), act("done")]);
  expect(await retro("--apply")).toMatchObject({ code: 0, stderr: expect.stringContaining("added 2 rules") });
  expect(await retro("--apply")).toMatchObject({ code: 0, stdout: "" });
  expect(sandbox.read(PATH)).toBe(SKILL + LEARNED);
  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].body.tools).toBeUndefined();
  expect(dataIn(model.requests[0])).toMatchObject({
    existing_rules: ["Fix the code. Keep changes small."],
    friction: [{ kind: "tool_error", command: "bash cat missing.txt", then_worked: ["bash echo found"] }],
  });

  await run("--skill", "fixer", "Fix it again");
  expect(model.requests[1].body.messages[0].content).toContain(LEARNED.trimEnd());
});

test("what is applied is what was last shown, until the session goes on", async () => {
  const replies = [propose("First thought."), propose(...RULES), act("done"), propose("Be brief.")];
  const { sandbox, model, id, retro } = await afterStumble(replies);
  await retro();
  const shown = await retro();
  expect(sandbox.read(PATH)).toBe(SKILL);
  delete sandbox.env.TETHER_MODEL;
  expect(await retro("--apply")).toMatchObject({ code: 0, stdout: shown.stdout });
  expect(model.requests).toHaveLength(2);

  await sandbox.tether(["send", id, "Too wordy"]);
  await retro("--apply");
  expect(dataIn(model.requests[3]).friction[0]).toMatchObject({ kind: "correction", text: "Too wordy" });
  expect(sandbox.read(PATH)).toBe(`${SKILL}${LEARNED}- Be brief.\n`);
});

test("the limits are kept whatever the model says, and no secret is written", async () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const long = "Run it again and again ".repeat(8).trim();
  const reply = propose(long, "keep change small", `Log in with ${token}`, ...RULES);
  const { sandbox, retro } = await afterStumble([reply, reply]);
  expect((await retro()).stderr).toMatch(/over 30 tokens: Run it.*already there.*beyond the first 2/s);
  expect(JSON.parse((await retro("--json")).stdout)).toMatchObject({
    skill: "fixer",
    path: sandbox.path(PATH),
    friction: 1,
    rules: ["Log in with [REDACTED]", RULES[0]],
    dropped: [{ rule: long, reason: "too_long" }, { reason: "duplicate" }, { reason: "too_many" }],
    applied: false,
  });
  expect(JSON.stringify(query(sandbox, "SELECT * FROM proposals"))).not.toContain(token);
});

test("the diff applies with git and patch, and every other byte stays, however the file was saved", async () => {
  const { sandbox, retro } = await afterStumble([propose(...RULES)]);
  await retro();
  const file = sandbox.path(PATH);
  const patches = [
    (text) => text,
    (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    (text) => text.trimEnd(),
  ];
  for (const saved of patches) {
    sandbox.write(PATH, saved(SKILL));
    const { stdout: input } = await retro("--apply");
    expect(sandbox.read(PATH)).toBe(saved(SKILL + LEARNED));
    for (const tool of [
      ["git", "apply"],
      ["patch", "-p1", "--binary"],
    ]) {
      sandbox.write(PATH, saved(SKILL));
      expect(await sandbox.start(tool, { input }).ended).toMatchObject({ code: 0 });
      expect(sandbox.read(PATH)).toBe(saved(SKILL + LEARNED));
    }
  }

  const target = sandbox.write(`${sandbox.home}/shared.md`, "", 0o640);
  fs.rmSync(file);
  fs.symlinkSync(target, file);
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
  for (const saved of [utf16, (text) => utf16(text).swap16()]) {
    fs.writeFileSync(target, saved(SKILL));
    await retro("--apply");
    expect(fs.readFileSync(target)).toEqual(saved(SKILL + LEARNED));
  }
  expect([fs.readlinkSync(file), fs.statSync(target).mode & 0o777]).toEqual([target, 0o640]);
});

test("applies at the same moment lose nothing, even from two repositories", async () => {
  const thinking = [gate(), gate(), gate()];
  const replies = thinking.map((each, index) => each.before([propose("Shared rule.", `Own rule ${index}.`)]));
  const { sandbox } = await newHarness([...STUMBLE, ...STUMBLE, ...STUMBLE, ...replies]);
  const file = sandbox.write(`${sandbox.home}/.config/tether/${PATH}`, SKILL);
  const other = `${sandbox.root}/other`;
  sandbox.git("init", other);
  sandbox.onClose(() => sandbox.tether(["master", "stop"], { cwd: other }));
  const sessions = [];
  for (const cwd of [sandbox.repo, sandbox.repo, other])
    sessions.push({ cwd, ...(await sandbox.json(["run", "--skill", "fixer", "Fix it"], { cwd })) });
  const applies = sessions.map(({ id, cwd }) => sandbox.json(["retro", id, "--apply"], { cwd }));
  await Promise.all(thinking.map(({ reached }) => reached));
  for (const { open } of thinking) open();
  await Promise.all(applies);
  const items = sandbox.read(file).match(/(?<=^- ).*/gm);
  expect(items.sort()).toEqual(["Own rule 0.", "Own rule 1.", "Own rule 2.", "Shared rule."]);
});

test("an unfinished session is refused, and resumes with the instructions that it began with", async () => {
  const thinking = gate();
  const replies = [thinking.before([act("done --ask Which?")]), propose(...RULES), act("done"), propose()];
  const { sandbox, model, run, retro } = await afterStumble(replies);
  const id = (await run("--headless", "--skill", "fixer", "Fix more")).stdout.slice(0, 8);
  const refusal = (advice) => ({ code: 1, stderr: expect.stringContaining(`tether ${advice} ${id}`) });
  await thinking.reached;
  expect(await sandbox.tether(["retro", id])).toMatchObject(refusal("wait"));
  thinking.open();
  await sandbox.tether(["wait", id]);
  expect(await sandbox.tether(["retro", id, "--apply"])).toMatchObject(refusal("send"));

  await retro("--apply");
  await sandbox.tether(["send", id, "The first"]);
  expect(sandbox.read(PATH)).toBe(SKILL + LEARNED);
  expect(model.requests[2].body.messages[0]).toEqual(model.requests[0].body.messages[0]);
  expect(await sandbox.json(["retro", id])).toMatchObject({ friction: 1, rules: [] });
  expect(dataIn(model.requests[3]).friction).toMatchObject([
    { kind: "answer", command: "done --ask Which?" },
  ]);
});

test("a nudge is no friction, and then no model is needed", async () => {
  const { sandbox, model } = await newHarness([say("Hm."), act("done")]);
  const { id } = await sandbox.json(["run", "Fix it"]);
  const env = { TETHER_MODEL: "no-such-model" };
  expect(await sandbox.json(["retro", id, "--apply"], { env })).toMatchObject({
    friction: 0,
    applied: false,
  });
  expect(model.requests).toHaveLength(2);
});

test("the flag's model comes first, and a model that fails exits 5 and changes nothing", async () => {
  const { sandbox, model, retro } = await afterStumble([
    httpError(401),
    [say('["Never ru'), cutOff()],
    say(" "),
  ]);
  sandbox.env.TETHER_MODEL = "openai/configured";
  for (const flags of [["--model", "openai/flagged"], []])
    expect(await retro("--apply", ...flags)).toMatchObject({ code: 5, stdout: "" });
  delete sandbox.env.TETHER_MODEL;
  expect(await retro("--apply")).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("reply was empty"),
  });
  expect(model.requests.map(({ body }) => body.model)).toEqual(["flagged", "configured", "scripted"]);
  expect(sandbox.read(PATH)).toBe(SKILL);

  fs.rmSync(sandbox.path(PATH));
  expect(await retro()).toMatchObject({ code: 1, stderr: expect.stringContaining('"fixer" is gone') });
  expect(model.requests).toHaveLength(3);
});

test("much friction is cut to a budget, and the user's words come first", async () => {
  const failures = Array.from({ length: 30 }, (_, index) => act(`bash seq ${index} 2000; false`));
  const { sandbox, model } = await newHarness([...failures, act("done"), act("done"), propose()]);
  const { id } = await sandbox.json(["run", "Count"]);
  await sandbox.tether(["send", id, "Count less"]);
  expect(await sandbox.json(["retro", id])).toMatchObject({ friction: 31 });
  const { friction, friction_left_out } = dataIn(model.requests.at(-1));
  expect(friction[0].text).toBe("Count less");
  expect(friction_left_out).toBeGreaterThan(0);
  expect(encode(model.requests.at(-1).body.messages.at(-1).content).length).toBeLessThan(4000);
});

test("the rules of a session whose worktree was removed go to the same skill in this one", async () => {
  const { sandbox } = await newHarness([...STUMBLE, propose(...RULES)], { files: { [PATH]: SKILL } });
  const cwd = sandbox.addWorktree("side");
  const { id } = await sandbox.json(["run", "--skill", "fixer", "Fix it"], { cwd });
  sandbox.git("worktree", "remove", "--force", cwd);
  expect(await sandbox.json(["retro", id, "--apply"])).toMatchObject({ path: sandbox.path(PATH) });
  expect(sandbox.read(PATH)).toBe(SKILL + LEARNED);
});

test("a failed gate is shown with what made it pass, beside stalls and syntax errors", async () => {
  const steps = ["nonsense", "bash true", "bash true", "done", "bash touch made", "done"];
  const { sandbox, model } = await newHarness([...steps.map((cmd) => act(cmd)), propose()]);
  const { id } = await sandbox.json(["run", "--verify", "test -e made", "Make it"]);
  await sandbox.json(["retro", id]);
  expect(dataIn(model.requests.at(-1)).friction).toMatchObject([
    { kind: "gate_fail", text: expect.stringContaining("test -e made"), then_worked: ["bash touch made"] },
    { kind: "loop_stall", command: "bash true" },
    { kind: "syntax_error", command: "nonsense" },
  ]);
});

test("a pipeline stands for its one stage with friction, and lists them if there are more", async () => {
  const stages = "name: two\nstages:\n- {id: draft, goal: Draft}\n- {id: fix, goal: Fix, skill: fixer}\n";
  const replies = [act("done"), ...STUMBLE, propose(...RULES), ...STUMBLE, ...STUMBLE];
  const { sandbox } = await newHarness(replies, { files: { [PATH]: SKILL, "two.yaml": stages } });
  const start = async () => (await sandbox.json(["pipeline", "two.yaml", "Go"])).id;
  expect(await sandbox.json(["retro", await start(), "--apply"])).toMatchObject({
    stage: "fix",
    applied: true,
  });
  expect(sandbox.read(PATH)).toBe(SKILL + LEARNED);
  expect(await sandbox.tether(["retro", await start()])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/tether retro \w{8} +# draft\n +tether retro \w{8} +# fix/),
  });
});

test("the rules of a skill that was defined in code are pinned", async () => {
  const { sandbox } = await newHarness([...STUMBLE, propose("Be brief.", RULES[0])]);
  const script = `import { Harness, Skill } from "${PROJECT}bin/library.js";
    await new Harness({ skill: new Skill({ name: "inline", instructions: "Be brief." }) }).run("Fix it");`;
  await sandbox.start(["node", "--input-type=module", "-e", script]).ended;
  const { stderr } = await sandbox.tether(["retro", (await latestSession(sandbox)).id, "--apply"]);
  expect(stderr).toMatch(/added 1 rule .* project memory.*defined in code/);
  expect(query(sandbox, "SELECT value FROM pins")).toEqual([{ value: RULES[0] }]);
});

test("a wrapped Claude Code session's rules are pinned once, as they were shown", async () => {
  const sandbox = newSandbox();
  await startClaude(sandbox, await sandbox.model([bash("cat missing.txt"), bash("ls src")])).ended;
  const { id } = await latestSession(sandbox);
  expect(await sandbox.tether(["retro", id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("set TETHER_MODEL"),
  });

  const model = await scriptModel(sandbox, [propose(...RULES)]);
  const { stdout } = await sandbox.tether(["retro", id]);
  expect(dataIn(model.requests[0]).friction).toMatchObject([
    { kind: "tool_error", text: expect.stringContaining("missing.txt") },
  ]);
  expect(query(sandbox, "SELECT * FROM pins")).toEqual([]);
  for (const applied of [true, false])
    expect(await sandbox.json(["retro", id, "--apply"])).toMatchObject({ applied, path: null });
  const pins = query(sandbox, "SELECT key, value FROM pins WHERE scope = '__project__' ORDER BY rowid");
  expect(pins.map(({ value }) => value)).toEqual(RULES);
  expect(stdout).toBe(pins.map(({ key, value }) => `+ ${key} = ${value}\n`).join(""));
});
