import { expect, onTestFinished, test } from "vitest";
import { queueStats } from "../../../../src/landing/queue/stats.ts";
import { QueueStore } from "../../../../src/landing/queue/store.ts";
import { viewQueue } from "../../../../src/landing/queue/view.ts";
import { openDatabase } from "../../../../src/store/database.ts";
import { ownIdentity } from "../../../../src/system/processes.ts";
import { folderOf } from "../../../support/scratch-folder.ts";
import { family, synced } from "../../../support/syncing.ts";

const DEAD = { ...ownIdentity(), started: ownIdentity().started.replace(/\d+/, "1") };
const TERMS = {
  baseBranch: "main",
  gates: [],
  gateTimeoutMs: 1,
  sandbox: null,
  squash: false,
  push: false,
  keep: false,
};

function queueOf(main) {
  const stateFolder = folderOf({});
  const database = openDatabase(`${stateFolder}/tether.db`);
  onTestFinished(() => database.close());
  const store = new QueueStore(database);
  const records = { database, workspace: { worktree: main.worktree, stateFolder } };
  return {
    database,
    store,
    join: (branch, standing, more = {}) =>
      store.join({
        ...{
          id: crypto.randomUUID(),
          branch: branch.name,
          tip: branch.git("rev-parse", "HEAD"),
          worktree: null,
        },
        ...{
          intents: [],
          finishedAt: 1,
          owner: DEAD,
          terms: TERMS,
          at: Date.now(),
          chores: [],
          branchSettings: [],
        },
        ...{ standing, ...more },
      }),
    view: (intents = []) => viewQueue(records, { intents, agents: async () => ["codex"], landedSince: 0 }),
  };
}

test("parents come first, and an entry whose runner has died is not being tested", async () => {
  const { main, parent, child } = family();
  await synced(child, { add: [parent.commit({ p: "p\n" }).work()] });
  const { join, view } = queueOf(main);
  const testing = { state: "testing", gate: "npm test", among: 1, since: Date.now() };
  join(child, { state: "waiting", parents: [] });
  join(parent, { ...testing, runner: ownIdentity() }, { finishedAt: 2 });
  expect(await view()).toMatchObject([
    { position: 1, branch: "parent", state: "testing", gate: "npm test" },
    { position: 2, branch: "child", state: "waiting", next: null },
  ]);
  join(parent, { ...testing, runner: DEAD });
  expect((await view())[0]).toMatchObject({ state: "waiting", gate: null, next: "tether land parent" });
});

test("a failure is shown for as long as its work needs somebody, and counted for good", async () => {
  const { main, parent, child } = family();
  const { join, view, store, database } = queueOf(main);
  join(
    parent.commit({ p: "p\n" }),
    { state: "failed", gate: "make", account: "no rule", others: [] },
    { intents: ["i"] },
  );
  join(child.commit({ c: "c\n" }), { state: "conflict", files: ["c"], others: [] });
  expect(await view([{ id: "i", agent: "codex", state: "unmerged" }])).toMatchObject([
    { position: null, output: "no rule", next: expect.stringMatching(/^tether wrap .* codex$/) },
    { conflicts: ["c"] },
  ]);
  child.commit({ c: "mended\n" });
  expect(await view([{ id: "i", state: "abandoned" }])).toMatchObject([{ next: "tether land child" }]);
  main.git("merge", "child");
  expect(await view()).toEqual([]);

  store.saveLanding({ id: "moved", before: "a", after: "b", gateRuns: 3, isUndone: true });
  store.saveLanding({ id: "unmoved", before: "a", after: "a", gateRuns: 2, isUndone: false });
  join(child, { state: "undone", landing: "moved" });
  expect(queueStats(database)).toEqual({
    landings: 1,
    undone: 1,
    branches_landed: 1,
    gate_runs: 5,
    failed_gates: 1,
    conflicts: 1,
  });
});
