import { expect, test } from "vitest";
import { exportArchive } from "../../../../src/memory/control/export.ts";
import { prune } from "../../../../src/memory/control/prune.ts";
import { EpisodeStore } from "../../../../src/memory/sqlite/episode-store.ts";
import { EventStore } from "../../../../src/memory/sqlite/event-store.ts";
import { ThreadStore } from "../../../../src/memory/sqlite/thread-store.ts";
import { JobStore } from "../../../../src/store/job-store.ts";
import { SessionStore } from "../../../../src/store/session-store.ts";
import { ownIdentity } from "../../../../src/system/processes.ts";
import { remembering } from "../../../support/remembered.ts";

const everything = () => ({ before: Date.now() + 60_000, dryRun: false });
const short = (ids) => ids.map((id) => id.slice(0, 8));

test("a dry run says what a real one removes; cited traces and pins stay, and nothing newer is touched", async () => {
  const { database, workspace } = await remembering();
  const before = exportArchive(database);
  const nothing = { sessions: [], threads: [], memories: [], observations: [], traces: 0, jobs: 0 };
  expect(await prune(database, workspace, { before: 1, dryRun: false })).toEqual(nothing);
  const foretold = await prune(database, workspace, { ...everything(), dryRun: true });
  expect(exportArchive(database)).toEqual(before);
  expect(await prune(database, workspace, everything())).toEqual(foretold);
  expect([foretold.memories, foretold.observations].map(short)).toEqual([["3e300002"], ["0b500003"]]);
  expect(exportArchive(database)).toMatchObject({
    memories: [before.memories[0]],
    traces: before.traces.slice(1),
    pins: before.pins,
    threads: before.threads,
    summaries: [],
  });
  expect(await prune(database, workspace, everything())).toEqual(nothing);
});

test.each(["branch", "worktree"])("a file that only another %s has is not gone", async (place) => {
  const { sandbox, database, workspace } = await remembering();
  if (place === "worktree") sandbox.write(`${sandbox.addWorktree("other")}/src/billing.js`, "");
  else {
    sandbox.git("switch", "-c", "billing");
    sandbox.write("src/billing.js", "");
    sandbox.commit();
    sandbox.git("switch", "main");
  }
  expect((await prune(database, workspace, everything())).memories).toEqual([]);
});

test("live and waiting sessions, unprocessed jobs and an active thread's sessions stay, and pipelines go whole", async () => {
  const { database, workspace } = await remembering();
  const sessions = new SessionStore(database);
  const add = (id, state, { job, ...more } = {}) => {
    sessions.create({
      id,
      state,
      kind: "run",
      agent: "tether",
      goal: id,
      worktree: "/",
      cwd: "/",
      owner: ownIdentity(),
      ...more,
    });
    new EventStore(database).add({ sessionId: id, at: 1, body: { type: "reply", text: id } });
    if (!job) return;
    new JobStore(database).expect(id, "api");
    database.prepare("UPDATE jobs SET state = ? WHERE session_id = ?").run(job, id);
  };
  for (const job of ["queued", "running", "failed", "done", "skipped"]) add(job, "COMPLETED", { job });
  add("live", "RUNNING");
  add("waiting", "WAITING_INPUT");
  add("its stage", "COMPLETED", { rootId: "waiting" });
  add("pipeline", "FAILED");
  add("stage", "COMPLETED", { rootId: "pipeline" });
  add("threaded", "FAILED");
  const threads = new ThreadStore(database);
  const active = threads.update("74ead001", (thread) => ({ ...thread, state: "active" }));
  threads.create({ ...active, id: "dropped", state: "dropped" });
  new EpisodeStore(database).open({
    id: "e",
    sessionId: "threaded",
    threadId: active.id,
    prompt: "Hi",
    startedAt: 1,
  });

  const pruned = await prune(database, workspace, everything());
  expect(short(pruned.sessions).sort()).toEqual(["5e55b002", "done", "pipeline", "skipped", "stage"]);
  expect(pruned).toMatchObject({ threads: ["dropped"], jobs: 2 });
});
