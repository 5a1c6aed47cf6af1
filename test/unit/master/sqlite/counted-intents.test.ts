import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { isCounted } from "../../../../src/intents/intent.ts";
import { blank } from "../../../../src/intents/intent-states.ts";
import { sqliteCoordinationStore } from "../../../../src/master/sqlite/coordination-store.ts";
import { openDatabase } from "../../../../src/store/database.ts";

test("a transaction sees what the file holds, after commits, rollbacks and another writer's work", async () => {
  const folder = fs.mkdtempSync("/tmp/tether-test-");
  const databases = [0, 1].map(() => openDatabase(join(folder, "tether.db")));
  onTestFinished(() => {
    for (const database of databases) database.close();
    fs.rmSync(folder, { recursive: true });
  });
  for (const database of databases) database.pragma("synchronous = OFF");
  const [own, other] = databases.map(sqliteCoordinationStore);
  const id = fc.constantFrom("a", "b", "c", "d");
  const step = fc.record({
    id,
    alsoLoad: id,
    state: fc.constantFrom("active", "unmerged", "closed"),
    revision: fc.nat(),
    paths: fc.shuffledSubarray(["a.js", "b.js", "c.js", "half \ud83d"]),
    how: fc.constantFrom("logged", "unlogged", "rolled back", "by another"),
  });

  const property = fc.asyncProperty(step, async ({ id, alsoLoad, state, revision, paths, how }) => {
    const claimant = {
      id,
      session: id,
      agent: "",
      worktree: "/",
      branch: null,
      owner: { pid: 1, started: "" },
      ...{ subagent: null, baseBranch: null, waitsForMerge: false, syncs: false },
    };
    const changed = (draft) => {
      const footprintOf = (path, place) =>
        (place !== revision % 4 && draft.find(id)?.footprints.find((each) => each.path === path)) || {
          worktree: "/",
          path,
          claims: [],
          wrote: [String(revision)],
          brokenContracts: [],
        };
      const intent = blank(claimant, { summary: id, steps: ["Do it"] }, 0);
      return [{ ...intent, state, revision, footprints: paths.map(footprintOf) }];
    };
    const intent = how === "rolled back" ? null : id;
    const entry = { at: 1, intent, event: "idle", actor: "user", who: null, state, message: "", detail: {} };
    const entries = how === "unlogged" ? [] : [entry];
    const saving = (how === "by another" ? other : own).transact(id, (draft) => ({
      changed: changed(draft),
      entries,
    }));
    await (how === "rolled back" ? expect(saving).rejects.toThrow(/NOT NULL/) : saving);

    const { draft } = await own.transact(alsoLoad, (draft) => ({ draft, changed: [], entries: [] }));
    const stored = await own.intents({ countedOnly: false });
    expect(draft.all()).toEqual(stored.filter(isCounted));
    expect(draft.find(alsoLoad)).toEqual(stored.find((each) => each.id === alsoLoad));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
