// A run's budget, schema, result file and hosts, through the built command.
import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { act, events, latestSession, newHarness } from "../../support/harness.ts";
import { tokens } from "../../support/scripted-model.mjs";
import { page, redirect, startSite } from "../../support/web.ts";

const SCHEMA = '{"type":"object","required":["count"],"properties":{"count":{"type":"integer"}}}';
const costing = (cmd) => [act(cmd), tokens(90, 10)];

test("a run asks its model no more once its budget is spent, and only a higher one resumes it", async () => {
  const { sandbox, model, run } = await newHarness(["bash echo 1", "bash echo 2", "done"].map(costing));
  expect(await run("--max-tokens", "200", "Count")).toMatchObject({ code: 5 });
  const { id, failure } = await latestSession(sandbox);
  expect(failure).toBe("tokens");
  expect(await sandbox.tether(["send", id, "Go on"])).toMatchObject({ code: 5 });
  expect(model.requests).toHaveLength(2);
  expect(await sandbox.tether(["send", id, "--max-tokens", "201"])).toMatchObject({ code: 0 });
});

test("a server that counts no tokens still runs into the budget", async () => {
  const replies = Array.from({ length: 9 }, (_, step) => [act(`bash echo ${step}`), tokens(0, 0)]);
  const { sandbox, model, run } = await newHarness(replies);
  await run("--max-tokens", "600", "Count");
  expect(await latestSession(sandbox)).toMatchObject({ failure: "tokens" });
  expect(model.requests.length).toBeLessThan(4);
});

test("done is rejected before any gate runs until its result fits, and a detached run writes that to the file", async () => {
  const { sandbox, model, run } = await newHarness([
    act("done There are two"),
    act("done", '{"count": "two"}'),
    act("done --ask Only in src?"),
    act(`done '{"count": 2}'`),
  ]);
  sandbox.write("count.json", SCHEMA);
  const options = [
    "--output-schema",
    "count.json",
    "--result-file",
    "out.json",
    "--verify",
    "echo >> gate.log",
  ];
  expect(await run("-w", "job", ...options, "Count the files")).toMatchObject({ code: 2 });
  expect(sandbox.read("out.json")).toBeUndefined();
  expect(model.heard()).toMatch(/Not yet: the result is not JSON.*\/count must be integer/s);

  await sandbox.tether(["send", "--headless", "job", "Yes"]);
  const { result, worktree } = await sandbox.json(["wait", "job"]);
  expect([result, sandbox.read("out.json")]).toEqual(['{"count": 2}', '{"count": 2}\n']);
  expect(sandbox.read(`${worktree}/gate.log`)).toBe("\n");
  expect(events(sandbox)).toEqual(["tool_error", "tool_error", "ok", "completed"]);
});

test("a result file that the agent has turned into a link is not written through", async () => {
  const { sandbox, run } = await newHarness([act("bash rmdir out && ln -s ~ out"), act("done Mine")]);
  mkdirSync(sandbox.path("out"));
  const { code, stderr } = await run("--result-file", "out/result.txt", "Answer");
  expect([code, stderr]).toEqual([5, expect.stringContaining("it now leads to another file")]);
  expect(sandbox.read(`${sandbox.home}/result.txt`)).toBeUndefined();
});

test("a replay spawns no subagent, and leaves the original's result file alone", async () => {
  const { sandbox, model, run } = await newHarness([
    act("done First"),
    act("agent spawn Help"),
    act("done Second"),
  ]);
  await run("--subagents", "1", "--result-file", `${sandbox.home}/out.txt`, "Answer");
  const { code, stderr } = await sandbox.tether(["replay", (await latestSession(sandbox)).id]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("the replay works alone")]);
  expect(model.heard()).toContain("expected query or read");
  expect(sandbox.read(`${sandbox.home}/out.txt`)).toBe("First\n");
});

test("bad terms are refused before a session exists", async () => {
  const { sandbox, model, run } = await newHarness([]);
  sandbox.write("bad.json", '{"type": "text"}');
  for (const [options, cause] of [
    [["--output-schema", "bad.json"], "invalid output schema: /type must be"],
    [["--result-file", "none/out.json"], "there is no folder"],
    [["--web-allow", "https://a.test"], "is no host"],
    [["--tools", "web"], "Give --web-allow HOST"],
    [["--subagents", "21"], "at most 20"],
  ])
    expect(await run(...options, "Go")).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect([await sandbox.json(["list"]), model.requests]).toEqual([[], []]);
});

test("a pipeline's stages fetch only from their own hosts, and its last result fits the schema", async () => {
  const other = await startSite();
  const site = await startSite({ "/": page("<p>There are <b>3</b></p>"), "/away": redirect(other.url) });
  const { sandbox, model } = await newHarness([
    act(`web fetch ${site.url}/away`),
    act(`web fetch ${site.url}`),
    act("done Three"),
    act(`web fetch ${site.url}`),
    act("bash echo {} > count.json"),
    act("done Three"),
    act("done", { count: 3 }),
  ]);
  sandbox.write("count.json", SCHEMA);
  sandbox.write(
    "job.yaml",
    `stages:
  - { id: look, goal: Look it up, web_allow: ["${site.host}"] }
  - { id: say, goal: Say it, network: false, output_schema: count.json }\n`,
  );
  const pipeline = (...options) => sandbox.tether(["pipeline", ...options, "job.yaml", "Count"]);
  expect((await pipeline()).stderr).toMatch(/line 2: .*is not among the pipeline's hosts/);

  const { code } = await pipeline("--web-allow", `${site.host},${other.host}`, "--result-file", "out.json");
  expect([code, JSON.parse(sandbox.read("out.json"))]).toEqual([0, { count: 3 }]);
  expect(model.heard()).toMatch(/which is not allowed.*There are 3.*there is no command "web".*Read-only/s);
  expect([site.requests, other.connections]).toEqual([["/away", "/"], 0]);
});
