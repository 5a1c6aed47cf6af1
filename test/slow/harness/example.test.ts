import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { act, latestSession, newHarness, query } from "../../support/harness.ts";
import { PROJECT } from "../../support/sandbox.mjs";
import { gate } from "../../support/scripted-model.mjs";

const EXAMPLE = { tree: `${PROJECT}/examples/fix-a-bug`, files: {} };
const BUG = 'parseDuration("1h30m") gives 3600, not 5400';
const REGRESSION = "test/regression.test.mjs";
const testOf = (body) => `import assert from "node:assert";
import { test } from "node:test";
import { parseDuration } from "../src/duration.mjs";
test("adds its units up", () => ${body});
`;
const SHOWS_IT = testOf('assert.equal(parseDuration("1h30m"), 5400)');
const FIX = `<<<<<<< SEARCH
  return Number(match[1]) * SECONDS[match[2]];
=======
  return [...text.matchAll(/(\\d+)([hms])/g)].reduce((sum, [, n, unit]) => sum + n * SECONDS[unit], 0);
>>>>>>> REPLACE`;

test("the example, killed in its second stage, resumes and finishes without repeating the first", async () => {
  const mending = gate();
  const { sandbox, model } = await newHarness(
    [
      act("done"),
      act(`edit write ${REGRESSION}`, SHOWS_IT),
      act("done The test expects 5400"),
      act("edit view src/duration.mjs"),
      mending.before(),
      act("done"),
      act("edit replace src/duration.mjs", FIX),
      act("done Only the first unit was read"),
      act("bash git diff --stat"),
      act("done I found none"),
    ],
    EXAMPLE,
  );
  const killed = sandbox.start(["tether", "pipeline", "pipeline.yaml", BUG]);
  await mending.reached;
  killed.kill("SIGKILL");
  await killed.ended;
  const { id, stages } = await latestSession(sandbox);
  expect(stages).toMatchObject([{ state: "COMPLETED" }, { state: "FAILED", failure: "killed" }]);
  expect((await sandbox.tether(["wait", id])).stderr).toMatch(
    /in stage mend, failed.*tether pipeline --resume/s,
  );

  expect(await sandbox.tether(["pipeline", "--resume", id])).toMatchObject({
    code: 0,
    stdout: "I found none\n",
  });
  expect(model.requests).toHaveLength(10);
  expect(model.requests[5].raw).toBe(model.requests[4].raw);
  expect(model.requests[1].news).toContain(`There is no ${REGRESSION}. Write it`);
  expect(model.requests[6].news).toMatch(/5400.*Change src\/, not the tests/s);
  expect(model.requests[9].news).toContain("src/duration.mjs");
  expect(
    query(
      sandbox,
      "SELECT stage, count(*) AS steps FROM turns JOIN sessions ON id = session_id GROUP BY 1 ORDER BY 1",
    ),
  ).toEqual([
    { stage: "mend", steps: 4 },
    { stage: "reproduce", steps: 3 },
    { stage: "review", steps: 2 },
  ]);
  expect(sandbox.git("status", "--porcelain")).toBe(` M src/duration.mjs\n?? ${REGRESSION}\n`);
  expect(execFileSync("node", ["--test"], { cwd: sandbox.repo, env: sandbox.env, encoding: "utf8" })).toMatch(
    /pass 3/,
  );
});

test.each([
  ["passes on the bug", testOf('assert.equal(parseDuration("1h"), 3600)'), "Make it assert"],
  ["crashes", testOf("parseDurashun()"), "Fix the error above"],
])("the example's first gate rejects a test that %s", async (_, content, advice) => {
  const { sandbox } = await newHarness([], EXAMPLE);
  sandbox.write(REGRESSION, content);
  const { code, stdout } = await sandbox.start([sandbox.path("skills/reproduce/bin/shows-the-bug")]).ended;
  expect({ code, last: stdout.trim().split("\n").at(-1) }).toEqual({
    code: 1,
    last: expect.stringContaining(advice),
  });
});
