import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { editItem } from "../../../../src/memory/control/edit.ts";
import { exportArchive } from "../../../../src/memory/control/export.ts";
import { forget } from "../../../../src/memory/control/forget.ts";
import { EpisodeStore } from "../../../../src/memory/sqlite/episode-store.ts";
import { EventStore } from "../../../../src/memory/sqlite/event-store.ts";
import { NoteStore } from "../../../../src/memory/sqlite/note-store.ts";
import { RemovalStore } from "../../../../src/memory/sqlite/removal-store.ts";
import { ThreadStore } from "../../../../src/memory/sqlite/thread-store.ts";
import { withPlan, withRequirement } from "../../../../src/memory/threads/thread.ts";
import { remembering, sample, stateFiles } from "../../../support/remembered.ts";
import { HERE } from "../../../support/threads.ts";

const names = (named) => named.map(({ kind, id }) => `${kind} ${id.slice(0, 8)}`);
const forgetItems = (database, ...items) => forget(database, { items, sessions: [] });
const forgetSessions = (database, ...sessions) => forget(database, { items: [], sessions });
const anew = (memory, changes) => ({ ...memory, id: randomUUID(), traces: [], observations: [], ...changes });

test("a memory takes its observations with it, and an observation only what was made of it alone", async () => {
  const { database } = await remembering();
  expect(names(forgetItems(database, "0b500003").forgotten)).toEqual([
    "observation 0b500003",
    "memory 3e300002",
  ]);
  const shared = forgetItems(database, "0b500001");
  expect(names(shared.forgotten)).toEqual(["observation 0b500001"]);
  expect(names(shared.remaining)).toEqual(["memory 3e300001", "session 5e55a001"]);
  expect(names(forgetItems(database, "3e300001").forgotten)).toEqual([
    "memory 3e300001",
    "observation 0b500002",
  ]);
});

test("forgotten text leaves the indexes, the copies that were shown, free pages and the write-ahead log", async () => {
  const { sandbox, database, memories } = await remembering();
  const memory = memories.get("3e300001");
  const episodes = new EpisodeStore(database);
  episodes.open({ id: "e", sessionId: memory.sessionId, threadId: null, prompt: "Hi", startedAt: 1 });
  episodes.show("e", [{ kind: "memory", ref: memory.id, text: memory.text }], 2);
  for (let round = 0; round < 40; round++) memories.save({ ...memory, text: `${memory.text} ${round}` });
  // An index keeps a term without the letters that it shares with the one before.
  const words = ["eppelin", "armalad", "arwhal", "latypu", "deploy_target", "ibex"];
  const found = () => words.filter((word) => Object.values(stateFiles(sandbox)).join().includes(word));

  forgetItems(database, "3e300001", "deploy_target", "5e55b002", "74ead001");
  expect(found()).toEqual(words);
  expect(new RemovalStore(database).erase()).toBe(true);
  expect(found()).toEqual([]);
  const hits = new NoteStore(database).search("zeppelin quokka", { project: true });
  expect(names(hits)).toEqual(["memory 3e300002"]);
});

test("it does not come back by its id, its words, its observations or its traces, and other things still can", async () => {
  const { database, memories } = await remembering();
  const [memory, observation] = [memories.get("3e300001"), memories.get("0b500001")];
  const unlike = { title: "Deploys", text: "Releases go out on Tuesdays." };
  forgetItems(database, "3e300001");
  const comebacks = [
    { ...anew(memory, unlike), id: memory.id },
    anew(memory, {
      title: "Clock",
      text: "Sign-in tests fail when the zeppelin clock drifts: freeze time before you issue a token",
    }),
    anew(memory, {
      text: `Builds need Node 20, run under Docker, and are cached by lockfile hash on every runner. ${memory.text}`,
    }),
    anew(memory, { ...unlike, observations: [observation.id] }),
    anew(observation, { ...unlike, traces: observation.traces }),
  ];
  expect(comebacks.map((each) => memories.save(each))).toEqual(comebacks.map(() => false));
  expect(memories.save(anew(memory, unlike))).toBe(true);
  expect(memories.save(anew(memory, { title: "Sign-in", text: "Sign-in tests need a running Redis." }))).toBe(
    true,
  );
});

test("an import brings back nothing that was forgotten, nor a forgotten session's traces", async () => {
  const { database, take } = await remembering();
  forgetItems(database, "3e300002", "deploy_target", "5e55b002", "74ead001");
  forgetSessions(database, "5e55a001");
  const undated = () => JSON.stringify(exportArchive(database)).replace(/"updatedAt":\d+/g, "");
  const before = undated();
  const later = JSON.parse(JSON.stringify(sample()).replaceAll('"updatedAt":175', '"updatedAt":176'));
  for (const document of [sample(), later]) {
    expect(take(document)).toMatchObject({
      pins: { forgotten: 1 },
      summaries: { forgotten: 1 },
      threads: { forgotten: 1 },
    });
    expect(undated()).toBe(before);
  }
  expect(exportArchive(database).sessions.map(({ agent }) => agent)).toEqual(["opencode"]);
});

test("a session takes what came only from it, and leaves what it shares", async () => {
  const { database, memories } = await remembering();
  const first = forgetSessions(database, "5e55a001");
  expect(names(first.forgotten).sort()).toEqual([
    "memory 3e300002",
    "observation 0b500001",
    "observation 0b500003",
    "session 5e55a001",
  ]);
  expect(names(first.remaining)).toEqual(["memory 3e300001", "thread 74ead001"]);
  expect(memories.get("3e300001").traces).toHaveLength(1);
  const threads = new ThreadStore(database);
  expect(threads.get("74ead001").decisions).toMatchObject([{ text: "Timers are faked" }]);

  threads.update("74ead001", (thread) => ({ ...thread, checkpoints: [] }));
  expect(forgetSessions(database, "5e55b002").remaining).toEqual([]);
  const tables = ["sessions", "events", "memories", "threads", "prompts", "shell_commands"];
  expect(tables.flatMap((table) => database.prepare(`SELECT * FROM ${table}`).all())).toEqual([]);
  expect(database.prepare("SELECT kind FROM notes").pluck().all()).toEqual(["pin"]);
});

test("a session's prompts and plans leave a thread that stays, and another session's do not", async () => {
  const { database } = await remembering();
  const [threads, events] = [new ThreadStore(database), new EventStore(database)];
  const { id, sessions } = threads.get("74ead001");
  const work = (sessionId, prompt, plan) => {
    events.add({ sessionId, at: 1, body: { type: "prompt", text: prompt } });
    events.add({ sessionId, at: 2, body: { type: "plan", plan } });
    threads.update(id, (thread) =>
      withPlan(withRequirement(thread, prompt), plan, { ...HERE, sessionId, now: 2 }),
    );
  };
  threads.update(id, (thread) => ({ ...thread, state: "active", objective: "Bill Zebulon" }));
  work(sessions[0], "Zebulon lives at\nnumber 4", {
    summary: "Bill Zebulon",
    steps: ["Mail Zebulon", "Test it"],
  });
  work(sessions[1], "Use euros", { summary: "Bill everyone", steps: ["Test it"] });

  forgetSessions(database, sessions[0]);
  const thread = threads.get(id);
  expect(JSON.stringify(thread)).not.toContain("Zebulon");
  expect(thread).toMatchObject({
    objective: "Bill everyone",
    requirements: expect.arrayContaining(["Use euros"]),
  });
  expect(thread.steps).toContainEqual(expect.objectContaining({ text: "Test it", state: "open" }));
});

test("one bad name, or a session that has not finished, and nothing is removed", async () => {
  const { database } = await remembering();
  database.exec("UPDATE sessions SET state = 'WAITING_INPUT' WHERE agent = 'claude'");
  const before = exportArchive(database);
  expect(() => forgetItems(database, "3e300001", "nonesuch")).toThrow('nothing is remembered as "nonesuch"');
  expect(() => forgetItems(database, "deploy_target", "3e30")).toThrow("several ids start with");
  expect(() => forgetItems(database, "7")).toThrow("at least 4 characters");
  expect(() => forget(database, { items: ["3e300001"], sessions: ["5e55a001"] })).toThrow("has not finished");
  expect(exportArchive(database)).toEqual(before);
});

test("a correction is searched in place of the old words, and outlasts synthesis and imports", async () => {
  const { database, workspace, memories, take } = await remembering();
  const original = memories.get("3e300001");
  editItem(database, "3e300001", { text: "It was the albatross proxy." }, workspace.worktree);
  memories.save({ ...original, updatedAt: Date.now() });
  const later = sample();
  later.memories[0].updatedAt = Date.now() + 60_000;
  take(later);
  expect(memories.get("3e300001")).toMatchObject({
    text: "It was the albatross proxy.",
    traces: original.traces,
  });
  const search = (word) => names(new NoteStore(database).search(word, { project: true }));
  expect([search("zeppelin"), search("albatross")]).toEqual([[], ["memory 3e300001"]]);
});

test("a pin and a summary can be corrected too, and keep no secret", async () => {
  const { database, workspace } = await remembering();
  for (const id of ["deploy_target", "5e55b002"])
    editItem(database, id, { text: "Use password=Xk29fLq0Zp81" }, workspace.worktree);
  const { pins, summaries } = exportArchive(database);
  const corrected = expect.stringMatching(/^Use password=\[REDACTED/);
  expect([pins, summaries]).toMatchObject([
    [{ value: corrected }],
    [{ goal: "Mend the tests", text: corrected }],
  ]);
  expect(() => editItem(database, "74ead001", { text: "Other" }, workspace.worktree)).toThrow("is a thread");
});

test("a pipeline is forgotten with its stages, and a stage never alone", async () => {
  const { database } = await remembering();
  database.exec("UPDATE sessions SET root_id = (SELECT min(id) FROM sessions) WHERE agent = 'opencode'");
  expect(() => forgetSessions(database, "5e55b002")).toThrow("Forget its pipeline, 5e55a001");
  forgetSessions(database, "5e55a001");
  expect(exportArchive(database)).toMatchObject({ sessions: [], memories: [], summaries: [] });
});
