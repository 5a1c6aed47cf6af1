import { expect, test, vi } from "vitest";
import { estimateTokens } from "../../../../src/core/tokens.ts";
import { NoteStore } from "../../../../src/memory/sqlite/note-store.ts";
import { ThreadStore } from "../../../../src/memory/sqlite/thread-store.ts";
import { PermanentFailure, Postponed } from "../../../../src/memory/synthesis/errors.ts";
import { newThread } from "../../../../src/memory/threads/thread.ts";
import { httpError, say } from "../../../support/scripted-model.mjs";
import { EDIT, finding, newSynthesis, prompt, reply, tool } from "../../../support/synthesis.ts";

const CLOCK = "Token expiry is compared in UTC, because the servers differ in their time zones.";
const QUEUE = "Emails leave through a queue, so that a slow provider cannot block checkout.";
const WORK = [prompt(CLOCK), EDIT];
const SMALL_MODEL = "endpoints:\n  openai:\n    context_tokens: 4000\n";
const stagesOf = (provider) => provider.asked().map(({ traces }) => (traces ? 1 : 2));

test("traces become an observation and a memory, each linked to what it came from, once", async () => {
  const files = ["./src/auth.js#signIn", "../outside.js", "/etc/passwd", "src/invented.js", ".git/config"];
  const { sandbox, provider, database, events, session, run, memories, observations } = await newSynthesis({
    observe: () => [finding(CLOCK, { traces: ["t1", "t3", "t1"], files })],
  });
  const id = session([prompt(CLOCK), tool("edit view a", { read: ["a"], output: "FILE-BODY" }), EDIT]);
  await run(id);
  await run(id);

  const [first, , third] = events.of(id);
  const commit = expect.stringMatching(`^${sandbox.git("rev-parse", "HEAD").trim()} [0-9a-f]{12}$`);
  const shared = { text: CLOCK, files: ["src/auth.js"], commit, sessionId: id, traces: [first.id, third.id] };
  expect(observations()).toMatchObject([shared]);
  expect(memories()).toMatchObject([{ ...shared, observations: [observations()[0].id] }]);
  const hits = new NoteStore(database).search("time zone", { project: true });
  expect(hits.map(({ kind }) => kind)).toEqual(["memory", "observation"]);
  expect(stagesOf(provider)).toEqual([1, 2]);
  expect(provider.heard()).not.toContain("FILE-BODY");
  expect(provider.requests[0].body.tools).toBeUndefined();
});

test("no call is made in capture-only mode or for an idle session, and no second one for nothing", async () => {
  const { provider, session, add, run } = await newSynthesis({ observe: () => [] });
  await run(session(WORK), { mode: "off" });
  const idle = session([prompt("Hello"), tool("edit view a", { read: ["a"] }), reply("Hello!")]);
  await run(idle);
  expect(provider.requests).toEqual([]);

  add(idle, [EDIT]);
  await run(idle);
  add(idle, WORK);
  await run(idle);
  expect(provider.asked().map(({ traces }) => traces.length)).toEqual([4, 2]);
});

test("an answer that cites a trace that was not sent is rejected whole, and a retry mends it", async () => {
  const answers = [[finding(CLOCK), finding(QUEUE, { traces: ["t3"] })], [finding(CLOCK)]];
  const { session, run, store, memories } = await newSynthesis({ observe: () => answers.shift() });
  const id = session(WORK);
  await expect(run(id)).rejects.toThrow(/observations.1.traces.0: it cites something that was not/);
  expect(store.list()).toEqual([]);
  await run(id);
  expect(memories()).toMatchObject([{ text: CLOCK }]);
});

test("a retry after any lost write repeats one call at most, and duplicates nothing", async () => {
  for (let lost = 1; lost <= 6; lost++) {
    const { provider, session, run, commit, store } = await newSynthesis();
    const id = session(WORK);
    let count = 0;
    const failing = (write) => (++count === lost ? expect.unreachable("lease lost") : commit(write));
    await expect(run(id, { commit: failing })).rejects.toThrow("lease lost");
    await run(id);
    expect(store.list().map(({ layer }) => layer)).toEqual(["memory", "observation"]);
    expect(provider.requests.length).toBeLessThanOrEqual(3);
  }
});

test("a long session goes in four requests that fit, even across retries, and its reads are left out first", async () => {
  let calls = 0;
  const { provider, session, run } = await newSynthesis(
    { observe: () => [], before: () => (++calls === 3 ? [say("Sorry.")] : undefined) },
    SMALL_MODEL,
  );
  const steps = Array.from({ length: 300 }, (_, step) => [
    tool(`edit view file${step}`, { read: [`file${step}`] }),
    tool(`bash make part${step}`, {
      failed: step % 50 === 0,
      output: "构建失败 \u0001".repeat(step % 50 ? 1 : 500),
    }),
  ]);
  const id = session([prompt(CLOCK), ...steps.flat(), prompt(QUEUE)]);
  await expect(run(id)).rejects.toThrow(/rejected/);
  await run(id);

  expect(provider.requests).toHaveLength(5);
  for (const { news } of provider.requests) expect(estimateTokens(news)).toBeLessThan(1700);
  const failures = [0, 50, 100, 150, 200, 250].map((step) => `part${step}\\nfailed`);
  for (const telling of [CLOCK, QUEUE, ...failures]) expect(provider.heard()).toContain(telling);
  for (const { news } of provider.requests.slice(0, 3)) expect(news).not.toContain("edit view");
});

test("the daily cap counts failed calls, holds for workers at once, and lifts at midnight", async () => {
  let isDown = true;
  const { provider, database, session, run } = await newSynthesis(
    { observe: () => [], before: () => (isDown ? [httpError(503)] : undefined) },
    "synthesis_daily_calls: 3",
  );
  await expect(run(session(WORK))).rejects.toThrow(/503/);
  expect(provider.requests).toHaveLength(1);

  isDown = false;
  const endings = await Promise.allSettled([1, 2, 3, 4].map(() => run(session(WORK))));
  const refusals = endings.flatMap(({ reason }) => reason ?? []);
  expect(refusals).toEqual([expect.any(Postponed), expect.any(Postponed)]);
  expect(refusals[0].until).toBe(new Date().setHours(24, 0, 0, 0));
  expect(provider.requests).toHaveLength(3);

  database.prepare("UPDATE synthesis_calls SET at = ?").run(new Date().setHours(0, 0, 0, -1));
  await run(session(WORK));
  expect(provider.requests).toHaveLength(4);
});

test("a refused key, a missing model and a missing program are hopeless, and say what to do", async () => {
  const { database, session, run } = await newSynthesis({ before: () => [httpError(401)] });
  const id = session(WORK);
  const refused = await run(id).catch((error) => error);
  vi.stubEnv("TETHER_MODEL", "");
  vi.stubEnv("PATH", "/nowhere");
  const errors = [
    refused,
    ...(await Promise.all(["api", "codex"].map((mode) => run(id, { mode }).catch((error) => error)))),
  ];
  expect(errors).toEqual(Array(3).fill(expect.any(PermanentFailure)));
  expect(errors.join("\n")).toMatch(/OPENAI_API_KEY.*\n.*synthesis_model.*\n.*codex: command not found/);
  for (const { message } of errors) expect(message).toMatch(/may be the master.*tether jobs retry --failed/);
  expect(database.prepare("SELECT count(*) FROM synthesis_calls").pluck().get()).toBe(1);
});

test("decisions and failures reach the episode's thread once", async () => {
  const FACT = "Staging has no outbound network.";
  const { database, session, run } = await newSynthesis({
    observe: () => [finding(CLOCK, { kind: "decision" }), finding(QUEUE, { kind: "failure" }), finding(FACT)],
  });
  const threads = new ThreadStore(database);
  threads.create(newThread({ id: "aaaa", objective: "Expire tokens", branch: null, worktree: "/", now: 1 }));
  for (const _ of [1, 2]) await run(session(WORK, { threadId: "aaaa" }));
  expect(threads.get("aaaa")).toMatchObject({ decisions: [{ text: CLOCK }], failures: [{ text: QUEUE }] });
});
