import { expect, test } from "vitest";
import { isGone, reaches } from "../../support/acting.ts";
import { act, events, latestSession, newHarness, query } from "../../support/harness.ts";
import { gate } from "../../support/scripted-model.mjs";

const startHeadless = async (run, ...args) => {
  const { code, stdout, stderr } = await run("--headless", ...args);
  expect({ code, stdout, stderr }).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^[\da-f-]{36}\n$/),
    stderr: "",
  });
  return stdout.trim();
};

test("ask, wait and send work with no process alive in between", async () => {
  const { sandbox, model, run } = await newHarness([
    act("edit write draft.txt", "draft\n"),
    act("done --ask 'Tabs or spaces?'"),
    act("edit append draft.txt", "tabs\n"),
    act("done Used tabs"),
  ]);
  const id = await startHeadless(run, "Write draft.txt");
  expect(await sandbox.tether(["wait", id])).toMatchObject({ code: 2, stdout: "Tabs or spaces?\n" });
  expect(isGone(query(sandbox, "SELECT owner_pid FROM sessions")[0].owner_pid)).toBe(true);
  await sandbox.tether(["master", "stop"]);

  expect(await sandbox.json(["status", id.slice(0, 6)])).toMatchObject({
    sessions: [{ id, state: "WAITING_INPUT", question: "Tabs or spaces?", pid: null }],
    intents: [{ id, state: "active", idle: true }],
  });
  expect(await sandbox.tether(["send", id])).toMatchObject({ code: 1 });
  await sandbox.tether(["master", "stop"]);

  expect(await sandbox.tether(["send", id.slice(0, 8), "Tabs,", "please"])).toMatchObject({
    code: 0,
    stdout: "Used tabs\n",
  });
  expect(sandbox.read("draft.txt")).toBe("draft\ntabs\n");
  const [, asking, resumed] = model.requests.map(({ body }) => body.messages);
  expect(resumed.slice(0, asking.length)).toEqual(asking);
  expect(resumed.at(-1)).toEqual({ role: "user", content: "Tabs, please" });
  expect(await sandbox.json(["wait", id])).toMatchObject({
    state: "COMPLETED",
    result: "Used tabs",
    steps: 4,
  });
  expect((await sandbox.json(["status"])).intents).toMatchObject([{ id, state: "unmerged" }]);
});

test("a message reaches a running session at its next step, even if that was to be its last", async () => {
  const thinking = gate();
  const { sandbox, model, run } = await newHarness([thinking.before([act("done Blue")]), act("done Green")]);
  const id = await startHeadless(run, "Pick a colour");
  await thinking.reached;
  expect(await sandbox.tether(["wait", id, "--timeout", "0.1"])).toMatchObject({ code: 6, stdout: "" });
  expect(await sandbox.tether(["send", id, "Not blue"])).toMatchObject({ code: 0, stdout: "" });
  thinking.open();
  expect(await sandbox.tether(["wait", id])).toMatchObject({ code: 0, stdout: "Green\n" });
  expect(model.requests[1].news).toMatch(/Not yet.*\nNot blue$/);
  expect((await sandbox.json(["read", id])).messages).toMatchObject([
    { kind: "prompt", after_step: 0 },
    { kind: "correction", text: "Not blue", after_step: 1 },
  ]);
});

test("a killed session is seen as such, and send resumes it with no step lost or repeated", async () => {
  const { sandbox, model, run } = await newHarness([
    act("bash echo one >> log; echo first result"),
    act("bash echo two >> log; sleep 600"),
    act("done"),
  ]);
  const id = await startHeadless(run, "Keep a log");
  await expect.poll(() => sandbox.read("log")).toBe("one\ntwo\n");
  const waiting = sandbox.tether(["wait", id]);
  process.kill((await latestSession(sandbox)).pid, "SIGKILL");
  expect(await waiting).toMatchObject({ code: 5, stderr: expect.stringMatching(/was killed.*tether send/s) });
  expect(await latestSession(sandbox)).toMatchObject({ state: "FAILED", failure: "killed", steps: 2 });

  expect(await sandbox.tether(["send", id, "Go on"])).toMatchObject({ code: 0 });
  expect(model.requests[2].raw).toMatch(/first result.*sleep 600.*was interrupted.*Go on/s);
  expect(sandbox.read("log")).toBe("one\ntwo\n");
  expect(events(sandbox)).toEqual(["ok", "tool_error", "completed"]);
});

test("of several messages sent at once to a waiting session, each is read once, by one process", async () => {
  const thinking = gate();
  const { sandbox, model, run } = await newHarness([
    act("done --ask Which?"),
    thinking.before([act("bash true")]),
    act("done"),
  ]);
  await run("Choose");
  const { id } = await latestSession(sandbox);
  const sent = await Promise.all(
    ["alpha", "beta", "gamma"].map((text) => sandbox.tether(["send", "--headless", id, text])),
  );
  expect(sent.map(({ stdout }) => stdout)).toEqual(Array(3).fill(`${id}\n`));
  thinking.open();
  expect(await sandbox.tether(["wait", id])).toMatchObject({ code: 0 });
  expect(model.requests).toHaveLength(3);
  expect(
    model
      .heard()
      .match(/alpha|beta|gamma/g)
      .sort(),
  ).toEqual(["alpha", "beta", "gamma"]);
});

test.each(["stop", "SIGINT"])("%s ends a running session and its command", async (way) => {
  const { sandbox } = await newHarness([act("bash echo $$ > pid; sleep 600")]);
  const running = sandbox.start(["tether", "run", "--sandbox", "full-access", "Sleep"]);
  await expect.poll(() => sandbox.read("pid")).toMatch(/\d\n/);
  const { id } = await latestSession(sandbox);
  if (way === "stop")
    expect(await sandbox.json(["stop", id])).toMatchObject({ state: "FAILED", failure: "stopped" });
  else running.kill(way);
  expect(await running.ended).toMatchObject({ code: 5, stderr: expect.stringContaining("it was stopped") });
  await expect.poll(() => isGone(Number(sandbox.read("pid")))).toBe(true);
  expect(await sandbox.tether(["stop", id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already FAILED"),
  });
});

test("stop frees the claims of a session that waits for an answer", async () => {
  const { sandbox, run } = await newHarness([
    act("edit append src/auth.js", "// a\n"),
    act("done --ask More?"),
  ]);
  await run("Annotate src/auth.js");
  const { id } = await reaches(sandbox, "Annotate src/auth.js", "active");
  expect((await sandbox.tether(["status"])).stdout).toMatch(/active, paused.*WAITING_INPUT/s);
  expect(await sandbox.json(["stop", id])).toMatchObject({ state: "FAILED", failure: "stopped" });
  await reaches(sandbox, "Annotate src/auth.js", "unmerged");
});

test("a session is resumed in its own folder and sandbox, from wherever the message is sent", async () => {
  const { sandbox, model } = await newHarness([
    act("done --ask Ready?"),
    act("bash pwd; touch made"),
    act("done"),
  ]);
  const cwd = `${sandbox.addWorktree("other")}/src`;
  await sandbox.tether(["run", "--sandbox", "read-only", "Look"], { cwd });
  expect(await sandbox.tether(["send", (await latestSession(sandbox)).id, "Yes"])).toMatchObject({ code: 0 });
  expect(model.requests[2].news).toMatch(new RegExp(`^${cwd}\n.*Read-only file system`));
  expect((await sandbox.json(["status", "--all"])).intents).toEqual([]);
});

test("a session can go on with another model, and with a mended gate beside its skill's", async () => {
  const done = act("done");
  const files = { "skills/s.md": "---\nverify: touch by-skill\n---\nGo.\n" };
  const { sandbox, model, run } = await newHarness([done, done, done, done], { files });
  expect(await run("--skill", "s", "--verify", "./typo.sh", "Do it")).toMatchObject({ code: 3 });
  const { id } = await latestSession(sandbox);
  const revised = ["--model", "openai/other", "--verify", "touch by-flag"];
  expect(await sandbox.json(["send", id, ...revised])).toMatchObject({
    state: "COMPLETED",
    model: "openai/other",
  });
  expect(model.requests[3].body.model).toBe("other");
  expect(sandbox.git("status", "--porcelain")).toBe("?? by-flag\n?? by-skill\n");
});

test("a session works outside git", async () => {
  const { sandbox, run } = await newHarness([act("edit write a.txt", "a\n"), act("done")], { git: false });
  expect(await run("--verify", "test -s a.txt", "Write a.txt")).toMatchObject({ code: 0 });
  expect(events(sandbox)).toEqual(["ok", "completed"]);
});

test.each(["wait", "send", "read", "status", "stop"])(
  "%s of an unknown id is a usage error",
  async (command) => {
    const { sandbox } = await newHarness([]);
    expect(await sandbox.tether([command, "%"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"%"'),
    });
  },
);
