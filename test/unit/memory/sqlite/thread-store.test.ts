import fc from "fast-check";
import { expect, test } from "vitest";
import { ThreadStore } from "../../../../src/memory/sqlite/thread-store.ts";
import { withDecision } from "../../../../src/memory/threads/thread.ts";
import { MINE, openNotes } from "../../../support/notes.ts";
import { aThread, by } from "../../../support/threads.ts";

test("versions only rise, and a writer with an old one replaces nothing", () => {
  const store = new ThreadStore(openNotes().database);
  const save = (thread) => store.update(thread.id, () => thread, thread.version);
  const moves = fc.array(fc.tuple(fc.nat(2), fc.constantFrom("read", "save", "update")), { maxLength: 20 });
  const property = fc.property(moves, (sequence) => {
    const created = store.create(aThread());
    const copies = [created, created, created];
    const kept = [];
    for (const [index, [writer, move]] of sequence.entries()) {
      const decide = (thread) => withDecision(thread, `choice ${index}`, by());
      if (move === "read") copies[writer] = store.get(created.id);
      else if (move === "save" && copies[writer].version <= kept.length) {
        expect(() => save(decide(copies[writer]))).toThrow(
          /is at version \d+, not \d+, so nothing was changed/,
        );
      } else {
        copies[writer] = move === "save" ? save(decide(copies[writer])) : store.update(created.id, decide);
        kept.push({ text: `choice ${index}` });
      }
      expect(store.get(created.id)).toMatchObject({ version: kept.length + 1, decisions: kept });
    }
    store.remove(created.id);
  });
  fc.assert(property, { seed: 7, numRuns: 30 });
});

test("an idle thread reads as dormant with no write, unless a live session is on it, and a later write keeps that", () => {
  const { database, sessions } = openNotes();
  const store = new ThreadStore(database);
  const stored = (id) => database.prepare("SELECT state FROM threads WHERE id = ?").pluck().get(id);
  const { id } = store.create(aThread({ updatedAt: 0, sessions: [MINE] }));
  expect(store.get(id).state).toBe("active");

  sessions.end(MINE, { state: "COMPLETED", text: "" });
  expect(store.list({ states: ["active"] })).toEqual([]);
  expect(store.list({ states: ["dormant"] })).toMatchObject([{ id }]);
  expect(stored(id)).toBe("active");
  store.create(aThread());
  expect(stored(id)).toBe("dormant");
  expect(store.get(id).transitions).toMatchObject([{}, { from: "active", reason: "it was idle for 7 days" }]);
});

test("a thread is found by a unique prefix or by its intent, and secrets stay out whoever wrote it", () => {
  const store = new ThreadStore(openNotes().database);
  store.create(aThread({ id: "ab12", intents: ["one"] }));
  store.create(aThread({ id: "ab34", objective: "one" }));
  expect(() => store.get("ab")).toThrow(/several threads/);
  for (const prefix of ["", "%", "c"]) expect(() => store.get(prefix)).toThrow(/there is no thread/);
  expect([store.get(" AB3").id, store.ofIntent("one").id, store.ofIntent("on")]).toEqual([
    "ab34",
    "ab12",
    undefined,
  ]);

  store.update("ab12", (thread) => ({ ...thread, requirements: ["Use postgres://app:s3cr3tPw9@db/app"] }));
  expect(store.get("ab12").requirements[0]).toMatch(/^Use postgres:\/\/app:(?!s3cr3t)/);
});
