import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { oneShotVariables } from "../../src/system/nesting.ts";
import { newSandbox, SIGN_IN, startClaude, write } from "../support/acting.ts";
import { act, newHarness, query } from "../support/harness.ts";
import { PROJECT } from "../support/sandbox.mjs";
import { bash, say, statePlan } from "../support/scripted-model.mjs";
import { signIn, startProvider } from "../support/scripted-synthesis.ts";

const RULE = "Sign-in must compare token expiry in UTC, because our servers differ in their time zones.";
const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const GOAL = `${RULE} Change src/auth.js#signIn with the token ${KEY}`;
const WORK = [[act(`bash echo ${KEY} && ls missing-folder`)], [act("done")]];

const observe = ({ traces }) => {
  const cited = traces.filter(({ type, text }) => type === "prompt" || text.includes("missing-folder"));
  const files = ["src/auth.js"];
  return [{ kind: "decision", title: "Expiry in UTC", text: RULE, files, traces: cited.map(({ id }) => id) }];
};
const jobs = (sandbox) => query(sandbox, "SELECT state FROM jobs").map(({ state }) => state);

async function expectRemembered(sandbox, provider, name) {
  await expect.poll(() => jobs(sandbox), { timeout: 80_000 }).toEqual(["done"]);
  const commit = expect.stringContaining(sandbox.git("rev-parse", "HEAD").trim());
  const [session, ...others] = query(sandbox, "SELECT id FROM sessions");
  expect(others).toEqual([]);
  const stored = { text: RULE, files: '["src/auth.js"]', commit_id: commit, session_id: session.id };
  const [memory, observation, ...more] = query(sandbox, "SELECT * FROM memories ORDER BY layer");
  expect([memory, observation, more]).toMatchObject([stored, stored, []]);
  expect(query(sandbox, "SELECT * FROM memory_observations")).toEqual([
    { memory_id: memory.id, observation_id: observation.id },
  ]);
  const traces =
    "SELECT body FROM memory_traces JOIN events ON id = event_id WHERE memory_id = ? ORDER BY seq";
  for (const { id } of [memory, observation])
    expect(query(sandbox, traces, id).map(({ body }) => JSON.parse(body))).toMatchObject([
      { type: "prompt", text: expect.stringContaining(RULE) },
      { type: "tool", failed: true },
    ]);

  expect(provider.requests.map(({ raw }) => raw.includes(KEY))).toEqual([false, false]);
  expect((await sandbox.json(["stats"])).synthesis).toMatchObject({
    calls_today: 2,
    providers: [{ provider: name, calls: 2, tokens: { input: 20, output: 20 } }],
  });
}

test.each(["claude", "codex", "opencode"])(
  "%s turns a session into a memory with its provenance, and is not captured though a script wraps it",
  async (name) => {
    const { sandbox, run } = await newHarness(WORK);
    const provider = await startProvider(sandbox, { observe });
    signIn(name, sandbox, provider);
    rmSync(`${sandbox.bin}/${name}`);
    const script = `#!/bin/sh\ncd ${sandbox.repo}\nexec tether wrap ${PROJECT}/node_modules/.bin/${name} "$@"\n`;
    sandbox.write(`${sandbox.bin}/${name}`, script, 0o755);
    sandbox.env.TETHER_SYNTHESIS = name;

    expect((await run(GOAL)).code).toBe(0);
    await expectRemembered(sandbox, provider, name);
  },
);

test("API mode does the same for a Claude Code session, and tells its thread", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([
    [statePlan(SIGN_IN), write(sandbox, "src/new.js")],
    [bash(`echo ${KEY} && ls missing-folder`)],
    [say("Done.")],
  ]);
  const provider = await startProvider(sandbox, { observe });
  sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, provider.config);

  expect((await startClaude(sandbox, model, { prompt: GOAL }).ended).code).toBe(0);
  await expectRemembered(sandbox, provider, "provider/scripted");
  expect((await sandbox.tether(["stats"])).stdout).toMatch(
    /Synthesis \(api\): 2 of 40 calls today\.\n.*\nprovider\/scripted +2 +20 +20\n/,
  );
  const [{ id }] = query(sandbox, "SELECT id FROM threads");
  expect((await sandbox.tether(["thread", "show", id])).stdout).toMatch(/^decisions .*expiry in UTC/m);

  const [memory] = await sandbox.json(["mem", "list", "--kind", "memory"]);
  await sandbox.json(["mem", "forget", memory.id]);
  expect(JSON.parse(query(sandbox, "SELECT record FROM threads")[0].record).decisions).toEqual([]);
});

test("capture-only keeps the traces, and calls no model", async () => {
  const { sandbox, model, run } = await newHarness(WORK);
  expect((await run(GOAL)).code).toBe(0);
  expect((await sandbox.tether(["worker"])).code).toBe(0);

  expect(query(sandbox, "SELECT 1 FROM events")).not.toEqual([]);
  expect(query(sandbox, "SELECT 1 FROM memories")).toEqual([]);
  expect(model.requests).toHaveLength(WORK.length);
});

test.each([
  ["left behind by a process that has ended", { TETHER_ONE_SHOT: "999999999/1" }],
  ["set by hand", { TETHER_ONE_SHOT: "1" }],
  ["inside a wrapped command", { ...oneShotVariables(), TETHER_WRAPPED: "session/1/1" }],
])("the variable that lets synthesis through turns off no guard when it is %s", async (_, env) => {
  const sandbox = newSandbox();
  const model = await sandbox.model([[write(sandbox)]]);
  await startClaude(sandbox, model, { env }).ended;
  expect(model.requests.length).toBeGreaterThan(1);
  expect(sandbox.read("out.txt")).toBeUndefined();
});
