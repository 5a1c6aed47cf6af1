import { encode } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { reaches, startColleague } from "../../support/acting.ts";
import { act, latestSession, newHarness } from "../../support/harness.ts";
import { gate } from "../../support/scripted-model.mjs";

async function newPipeline(yaml, replies, files = {}) {
  const harness = await newHarness(replies, {
    files: { "p.yaml": yaml, "src/auth.js": "function signIn() {}\n", ...files },
  });
  return { ...harness, pipeline: (...args) => harness.sandbox.tether(["pipeline", ...args]) };
}
const commandsOffered = ({ body }) => body.messages[0].content.match(/^(?:bash|edit|mem|agent)\b/gm);

test("each stage is a session of its own, told of earlier ones by a digest that it can follow up", async () => {
  const long = `The findings. ${"More about the parser, at length. ".repeat(100)}The very end.`;
  const { sandbox, model, pipeline } = await newPipeline(
    `stages:
      - {id: черновик, model: openai/small, tools: [bash], goal: "Study {{goal}}"}
      - {id: review, skill: reviewer, goal: "Check it"}
      - {id: polish, skill: reviewer, model: openai/own, tools: [mem], verify: [], goal: "Polish {{ goal }}"}`,
    [
      act("bash echo private working"),
      act("done", long),
      act("agent read черновик"),
      act("agent query черновик private"),
      act("edit write checked", "yes"),
      act("done Fine"),
      act("done Polished"),
    ],
    {
      "skills/reviewer.md": "---\nmodel: openai/big\ntools: [edit]\nverify: [rm checked]\n---\nBe strict.\n",
    },
  );
  const goal = "$& {{goal}} `id` $(id)";
  expect(await pipeline("p.yaml", goal)).toMatchObject({ code: 0, stdout: "Polished\n" });

  const [first, , second, read, queried, , third] = model.requests;
  expect([first, second, third].map(({ body }) => body.model)).toEqual(["small", "big", "own"]);
  expect([first, second, third].map(commandsOffered)).toEqual([
    ["bash"],
    ["edit", "agent"],
    ["mem", "agent"],
  ]);
  expect([first.news, third.news.split("\n")[0]]).toEqual([`Study ${goal}`, `Polish ${goal}`]);
  expect(second.raw).not.toMatch(/private working|very end/);
  const digest = second.news.split("\n").at(-1);
  expect(digest).toMatch(/^- черновик: The findings\./);
  expect(encode(digest).length).toBeLessThanOrEqual(50);
  expect(read.news).toContain("The very end.");
  expect(queried.news).toContain("private working");

  expect(await sandbox.json(["list"])).toMatchObject([
    {
      kind: "pipeline",
      steps: 7,
      stages: [{ stage: "черновик" }, { skill: "reviewer" }, { result: "Polished" }],
    },
  ]);
  expect((await sandbox.json(["status", "--all"])).intents).toHaveLength(1);
});

test("with no model set, a stage has the previous stage's", async () => {
  const yaml = "stages:\n  - {id: a, model: openai/first, goal: One}\n  - {id: b, goal: Two}\n";
  const { sandbox, model, pipeline } = await newPipeline(yaml, Array(4).fill(act("done")));
  sandbox.env.TETHER_MODEL = "";
  await pipeline("p.yaml", "Go");
  await pipeline("p.yaml", "--model", "openai/flag", "Go");
  expect(model.requests.map(({ body }) => body.model)).toEqual(["first", "first", "flag", "flag"]);
});

test("a read-only stage cannot write, by bash, by edit or by a gate", async () => {
  const { sandbox, model, pipeline } = await newPipeline(
    "stages:\n  - {id: look, sandbox: read-only, verify: [touch by-gate], goal: Look}\n",
    [
      act("bash touch by-bash"),
      act("edit write by-edit", "x"),
      act("edit append src/auth.js", "x"),
      act("done"),
      act("done"),
      act("done"),
    ],
  );
  expect(await pipeline("p.yaml", "--sandbox", "full-access", "Go")).toMatchObject({ code: 3 });
  expect(model.requests.slice(1, 5).map(({ news }) => /read-only/i.test(news))).toEqual([
    true,
    true,
    true,
    true,
  ]);
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test("a stage cannot rewrite the pipeline that will be read on resuming", async () => {
  const yaml = "stages:\n  - {id: a, goal: One}\n";
  const { sandbox, pipeline } = await newPipeline(yaml, [
    act("bash echo > p.yaml; rm p.yaml"),
    act("edit write p.yaml", "x"),
    act("done"),
  ]);
  await pipeline("p.yaml", "Go");
  expect(sandbox.read("p.yaml")).toBe(yaml);
});

test("a stage that runs out of steps stops the pipeline, and resuming takes up a raised limit", async () => {
  const yaml = (steps) =>
    `max_steps: ${steps}\nstages:\n  - {id: a, goal: One}\n  - {id: b, goal: Two}\n  - {id: c, goal: Three}\n`;
  const replies = [act("done"), act("bash echo 1"), act("bash echo 2"), act("done"), act("done All three")];
  const { sandbox, model, pipeline } = await newPipeline(yaml(2), replies);
  const advice = expect.stringMatching(
    /in stage b, failed: it reached its limit of 2 steps.*Raise max_steps.*--resume/s,
  );
  expect(await pipeline("p.yaml", "Go")).toMatchObject({ code: 5, stderr: advice });
  const { id } = await latestSession(sandbox);
  expect(await pipeline("--resume", id)).toMatchObject({ code: 5, stderr: advice });
  expect(model.requests).toHaveLength(3);

  sandbox.write("p.yaml", "stages: [");
  expect(await pipeline("--resume", id)).toMatchObject({ code: 1 });
  sandbox.write("p.yaml", yaml(3));
  expect(await pipeline("--resume", id)).toMatchObject({ code: 0, stdout: "All three\n" });
  expect(await pipeline("--resume", id)).toMatchObject({ code: 0, stdout: "All three\n" });
  expect(model.requests).toHaveLength(5);
});

test("a stage's question reaches wait and send on the root's id, and so does a correction", async () => {
  const thinking = gate();
  const { sandbox, model, pipeline } = await newPipeline(
    "stages:\n  - {id: a, goal: One}\n  - {id: b, goal: Two}\n",
    [act("done --ask Which one?"), act("done"), thinking.before([act("bash true")]), act("done Both")],
  );
  const id = (await pipeline("p.yaml", "--headless", "Go")).stdout.trim();
  expect(await sandbox.tether(["wait", id])).toMatchObject({ code: 2, stdout: "Which one?\n" });
  expect(await pipeline("--resume", id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("tether send"),
  });
  await sandbox.tether(["send", "--headless", id, "The left"]);
  await thinking.reached;
  expect(await pipeline("--resume", id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("still running"),
  });
  await sandbox.tether(["send", id, "Be brief"]);
  thinking.open();
  expect(await sandbox.tether(["wait", id])).toMatchObject({ code: 0, stdout: "Both\n" });
  expect([1, 3].map((index) => model.requests[index].news.split("\n").at(-1))).toEqual([
    "The left",
    "Be brief",
  ]);
  expect((await sandbox.tether(["read", id])).stdout).toMatch(
    /stage a.*answer: The left.*stage b.*correction: Be brief/s,
  );
});

test("stages share their root's claims, which hold others until the last has ended", async () => {
  const thinking = gate();
  const { sandbox, pipeline } = await newPipeline(
    "stages:\n  - {id: a, goal: One}\n  - {id: b, goal: Two}\n",
    [
      act("edit replace src/auth.js 'signIn()' 'signIn(user)'"),
      act("done"),
      act("edit replace src/auth.js user name"),
      thinking.before([act("done")]),
    ],
  );
  const running = pipeline("p.yaml", "Go");
  await thinking.reached;
  const colleague = startColleague(sandbox);
  await reaches(sandbox, "Rewrite sign-in", "held");
  thinking.open();
  expect(await running).toMatchObject({ code: 0 });
  await colleague;
  expect(sandbox.read("src/auth.js")).toContain("signIn(name)");
});

test.each([
  ["  - {id: b}", /line 3: .*goal/],
  ["  - {id: a, goal: Two}", /line 3: .*repeated/],
  ["  - {id: b, goal: Two, verfy: [x]}", /line 3: .*unknown key "verfy"/],
  ["  - {id: b, goal: Two, skill: absent}", /line 3: .*unknown skill/],
  ["  - {id: b, goal: Two, tools: [grep]}", /line 3: .*unknown tool/],
  ["  - {id: b, goal: Two, sandbox: full-access}", /line 3: .*wider/],
  ["  - {id: b, goal: Two, model: nobody/m}", /line 3: .*nobody/],
  ['  - {id: b, goal: Two, verify: "test -s {{goal}}"}', /line 3: .*not replaced in a gate/],
  ["  - {id: b, goal: [", /line \d/],
])("a later stage's fault is found before the first runs: %s", async (stage, cause) => {
  const { sandbox, model, pipeline } = await newPipeline(`stages:\n  - {id: a, goal: One}\n${stage}\n`, []);
  const { code, stderr } = await pipeline("p.yaml", "Go");
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^Error: invalid pipeline /) });
  expect(stderr).toMatch(cause);
  expect(model.requests).toEqual([]);
  expect(await sandbox.json(["list"])).toEqual([]);
});
