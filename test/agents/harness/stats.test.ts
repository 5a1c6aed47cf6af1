import { expect, test } from "vitest";
import {
  isGone,
  newSandbox,
  reaches,
  SIGN_IN,
  startClaude,
  startColleague,
  write,
} from "../../support/acting.ts";
import { act, newHarness, query } from "../../support/harness.ts";
import { naiveModels } from "../../support/naive-stats.ts";
import { bash, gate, say, statePlan, think, tokens } from "../../support/scripted-model.mjs";

const [ALPHA, BETA, CLAUDE] = ["openai/alpha", "ollama/beta", "claude-scripted"];
const GOAL = "Add a user argument to src/auth.js#signIn";
const NO_HOLDS = { holds: 0, still_held: 0, held_ms: 0, overridden: 0 };
const PIPELINE = `name: pair
stages:
  - {id: one, model: ${ALPHA}, goal: "Begin {{goal}}"}
  - {id: two, model: ${BETA}, goal: "End {{goal}}"}
`;

test("the figures of a known mix of runs, a pipeline, Claude Code and holds are those of its rows", async () => {
  const { sandbox, run } = await newHarness([
    [say("Let me think."), tokens(100, 7)],
    [act('edit view "src'), tokens(120, 5)],
    [act("bash cd src && git log --nope"), tokens(140, 5)],
    [act("bash cd src && git log --nope"), tokens(160, 5)],
    [act("done"), tokens(180, 3)],
    [act("bash touch ok.txt"), act("bash ls"), tokens(200, 90)],
    [act("done"), tokens(220, 3)],
    // One reply for each of the runs and stages that follow.
    [act("bash git log --bad"), tokens(60, 4)],
    [act("done --ask Which?"), tokens(70, 1)],
    [act("done"), tokens(30, 10)],
    [act("done"), tokens(400, 20)],
    [act("done"), tokens(50, 2)],
  ]);
  sandbox.write("skills/reviewer.md", "Review with care.\n");
  sandbox.write("pair.yaml", PIPELINE);
  await run("--model", ALPHA, "--verify", "true", "--verify", "test -f ok.txt", "Make a marker");
  await run("--model", BETA, "--max-steps", "1", "Look at the history");
  await run("--model", BETA, "Ask something");
  expect(await sandbox.tether(["pipeline", "pair.yaml", "nothing"])).toMatchObject({ code: 0 });

  const colleague = await startColleague(sandbox);
  const overridden = run("--model", BETA, "--skill", "reviewer", GOAL);
  const { id: runIntent } = await reaches(sandbox, GOAL, "held");
  await sandbox.json(["allow", runIntent]);
  expect(await overridden).toMatchObject({ code: 0 });

  const claudeModel = await sandbox.model([
    [think("First the plan."), statePlan(SIGN_IN), bash("git log --wrong"), tokens(900, 40)],
    [write(sandbox), tokens(1000, 50)],
    [say("Done."), tokens(1200, 10)],
  ]);
  const claude = startClaude(sandbox, claudeModel, { env: { ANTHROPIC_MODEL: CLAUDE } });
  const { id: claudeIntent } = await reaches(sandbox, SIGN_IN.summary, "held");
  await colleague.finish();
  expect(await claude.ended).toMatchObject({ code: 0 });

  const { models, commands, coordination } = await sandbox.json(["stats"]);
  expect(
    models.map((each) => [
      each.model,
      [each.runs, each.passed, each.failed, each.unfinished, each.pass_rate, each.average_steps],
      Object.values(each.tokens),
      Object.values(each.friction),
    ]),
  ).toEqual([
    [BETA, [4, 2, 1, 1, 2 / 3, 1], [580, 27, 607, 420], [0, 0, 0, 1, 0]],
    [ALPHA, [2, 2, 0, 0, 1, 4.5], [1150, 128, 1278, 290], [1, 1, 1, 1, 1]],
    [CLAUDE, [1, 1, 0, 0, 1, 4], [3100, 100, 3200, 1210], [0, 0, 0, 1, 0]],
  ]);
  expect(commands.map(({ command, count }) => [command, count])).toEqual([
    ["bash git log", 4],
    ["edit view", 1],
    ["gate test -f ok.txt", 1],
  ]);

  const log = await sandbox.json(["log"]);
  const when = (intent, event) =>
    +new Date(log.find((each) => each.intent === intent && each.event === event).at);
  const runHeld = when(runIntent, "allow") - when(runIntent, "hold");
  const claudeHeld = when(claudeIntent, "continue") - when(claudeIntent, "hold");
  expect(coordination).toEqual({ holds: 2, still_held: 0, held_ms: runHeld + claudeHeld, overridden: 1 });

  const sessions = query(sandbox, "SELECT * FROM sessions ORDER BY created_at");
  const turns = query(sandbox, "SELECT * FROM turns");
  expect(sessions.filter(({ kind }) => kind !== "run")).toHaveLength(3);
  expect(models).toEqual(naiveModels(sessions, turns));
  for (const [filter, holds] of [
    [{ skill: "reviewer" }, { holds: 1, held_ms: runHeld, overridden: 1 }],
    [{ model: CLAUDE }, { holds: 1, held_ms: claudeHeld, overridden: 0 }],
    [{ model: ALPHA, limit: 1 }, NO_HOLDS],
    [{ limit: 3 }, coordination],
  ]) {
    const flags = Object.entries(filter).map(([name, value]) => `--${name}=${value}`);
    expect(await sandbox.json(["stats", ...flags])).toMatchObject({
      models: naiveModels(sessions, turns, filter),
      coordination: holds,
    });
  }

  expect((await sandbox.tether(["stats"])).stdout.replace(/\d+ s spent/, "N s spent")).toMatchInlineSnapshot(`
    "MODEL            RUNS  PASS RATE  AVG STEPS  PEAK TOKENS  TOTAL TOKENS  INPUT  OUTPUT
    ollama/beta      4     67%        1.0        420          607           580    27
    openai/alpha     2     100%       4.5        290          1,278         1,150  128
    claude-scripted  1     100%       4.0        1,210        3,200         3,100  100
    The pass rate leaves out 1 unfinished run.

    FRICTION         nudge  loop_stall  syntax_error  tool_error  gate_fail
    ollama/beta      0      0           0             1           0
    openai/alpha     1      1           1             1           1
    claude-scripted  0      0           0             1           0

    COMMAND              FRICTION  KINDS
    bash git log         4         1 loop_stall, 3 tool_error
    edit view            1         1 syntax_error
    gate test -f ok.txt  1         1 gate_fail

    Coordination: 2 holds, N s spent held, 1 overridden.
    "
  `);
  const unmatched = await sandbox.tether(["stats", "--model", "ollama/%", "--skill", "reviewer", "--json"]);
  expect(unmatched).toMatchObject({
    code: 0,
    stderr:
      'No run has the model "ollama/%" and the skill "reviewer". ' +
      `Recorded models: ${CLAUDE}, ${BETA}, ${ALPHA}. Recorded skills: reviewer.\n`,
  });
  expect(JSON.parse(unmatched.stdout)).toEqual({
    models: [],
    commands: [],
    coordination: NO_HOLDS,
    queue: { landings: 0, undone: 0, branches_landed: 0, gate_runs: 0, failed_gates: 0, conflicts: 0 },
    synthesis: { mode: "off", calls_today: 0, daily_calls: 40, providers: [] },
  });
});

test("a run has no pass rate while it runs and fails once killed, and its commands cannot drive the terminal", async () => {
  const thinking = gate();
  const { sandbox } = await newHarness([act("\x1b[2Jwipe\u202e"), thinking.before()]);
  const running = sandbox.start(["tether", "run", "Take your time"]);
  await thinking.reached;
  const { stdout } = await sandbox.tether(["stats"]);
  expect(stdout).toMatch(/^openai\/scripted +1 +- +1\.0 /m);
  expect(stdout).toMatch(/^ \[2Jwipe +1 +1 syntax_error$/m);

  running.kill("SIGKILL");
  await expect.poll(() => isGone(running.pid)).toBe(true);
  expect((await sandbox.json(["stats"])).models).toMatchObject([{ failed: 1, unfinished: 0, pass_rate: 0 }]);
});

test("with no record it says how to start, and starts no master", async () => {
  const sandbox = newSandbox();
  expect(await sandbox.tether(["stats"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^There are no runs yet.*\n\nCoordination: no holds\.\n$/),
  });
  expect((await sandbox.tether(["master", "status"])).stdout).toMatch(/no master|not running/i);
  expect(await sandbox.tether(["stats", "--limit", "0"])).toMatchObject({ code: 1, stdout: "" });
});
