import fc from "fast-check";
import { expect, test } from "vitest";
import { TetherError } from "../../../../src/core/errors.ts";
import { parseArchive } from "../../../../src/memory/control/archive.ts";
import { exportArchive } from "../../../../src/memory/control/export.ts";
import { ThreadStore } from "../../../../src/memory/sqlite/thread-store.ts";
import { remembering, sample, stateFiles } from "../../../support/remembered.ts";
import { fillIn } from "../../../support/secrets.ts";

const changed = (change) => {
  const document = sample();
  change(document);
  return document;
};

test("the sample of version 1 imports, and comes out again with nothing lost", async () => {
  const document = changed(({ threads }) => Object.assign(threads[0], { updatedAt: Date.now() }));
  const { database } = await remembering(document, { asIs: true });
  const threads = document.threads.map((thread) => ({ ...thread, rounds: [] }));
  expect(exportArchive(database)).toEqual({ ...document, threads });
});

test("importing again changes nothing, and only what is newer replaces what is here", async () => {
  const { database, take } = await remembering();
  const before = exportArchive(database);
  const revised = (shift) =>
    changed(({ memories: [memory], pins: [pin], summaries: [summary], threads: [thread] }) => {
      for (const each of [memory, pin, summary, thread]) each.updatedAt += shift;
      memory.text = pin.value = summary.text = thread.objective = "Revised";
    });
  for (const document of [sample(), revised(0), revised(-1)]) {
    expect(Object.values(take(document)).map(({ added, updated }) => added + updated)).toEqual([
      0, 0, 0, 0, 0, 0,
    ]);
    expect(exportArchive(database)).toEqual(before);
  }
  expect(take(revised(1)).memories).toEqual({ added: 0, updated: 1, kept: 1, forgotten: 0 });
  expect(JSON.stringify(exportArchive(database)).match(/Revised/g)).toHaveLength(4);
});

test("a thread arrives dormant and unverified, and never replaces one that is active here", async () => {
  const recent = (shift) =>
    changed(({ threads }) => Object.assign(threads[0], { updatedAt: Date.now() + shift }));
  const { database, take } = await remembering(recent(0));
  const threads = new ThreadStore(database);
  expect(threads.get("74ead001")).toMatchObject({
    state: "dormant",
    steps: [{ state: "open", verification: null }, { state: "open" }],
    evidence: [{ outcome: "passed", tree: null }],
    checkpoints: [{ text: "Imported. Verified in another clone, and not here: step 1." }],
  });
  threads.update("74ead001", (thread) => ({ ...thread, state: "active" }));
  expect(take(recent(60_000)).threads).toMatchObject({ kept: 1 });
});

test("a secret in any text of a file is not stored", async () => {
  const { text, secret } = fillIn("ghp_‹a36›");
  const texts =
    /"(title|text|output|cmd|shell|command|summary|value|key|goal|agent|objective|branch|worktree|reason)":"/g;
  const { sandbox } = await remembering(JSON.parse(JSON.stringify(sample()).replace(texts, `$&${text} `)));
  const stored = Object.values(stateFiles(sandbox)).join().toLowerCase();
  expect(stored).toContain("zeppelin");
  expect(stored.includes(secret.toLowerCase())).toBe(false);
});

test("an import that fails at its last item leaves nothing", async () => {
  const { database, take } = await remembering(null);
  const empty = exportArchive(database);
  expect(() => take(changed(({ pins }) => Object.assign(pins[0], { value: "x ".repeat(1500) })))).toThrow(
    "at most 2000",
  );
  expect(exportArchive(database)).toEqual(empty);
});

test.each([
  ["is of version 2, and this release reads up to 1", (it) => Object.assign(it, { version: 2, pins: 7 })],
  ['it has no "format"', (it) => Object.assign(it, { format: undefined })],
  ["memories.1.kind", (it) => Object.assign(it.memories[1], { kind: "rumour" })],
  ["a path inside the repository", (it) => it.memories[0].files.push("../other/a.js")],
  ["a commit's hash", (it) => Object.assign(it.memories[0], { commit: "HEAD" })],
  ["cites trace 7ace0005", (it) => it.traces.pop()],
  ["cites observation 0b500003", (it) => it.observations.pop()],
  ["cites session 5e55b002", (it) => it.sessions.pop()],
  ['"deploy_target" is in it twice', (it) => it.pins.push(it.pins[0])],
])("a file is refused with: %s", (message, change) => {
  expect(() => parseArchive(JSON.stringify(changed(change)), "it")).toThrow(message);
});

test("whatever one value is changed to, a file imports and exports, or is refused in words", async () => {
  const { database, take } = await remembering(null);
  const places = (value) =>
    Object.entries(value).flatMap(([key, each]) => [
      [value, key],
      ...(each && typeof each === "object" ? places(each) : []),
    ]);
  const property = fc.property(fc.nat(), fc.jsonValue({ maxDepth: 1 }), (index, value) => {
    const document = sample();
    const [holder, key] = places(document).at(index % places(document).length);
    holder[key] = value;
    database.exec("BEGIN");
    try {
      take(document);
    } catch (error) {
      expect(error).toBeInstanceOf(TetherError);
    }
    const exported = JSON.stringify(exportArchive(database));
    database.exec("ROLLBACK");
    parseArchive(exported, "the export");
  });
  fc.assert(property, { seed: 7, numRuns: 400 });
});
