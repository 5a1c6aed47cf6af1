// Sessions that have ended, and a scripted provider for their jobs.
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { EventStore } from "../../src/memory/sqlite/event-store.ts";
import { openDatabase } from "../../src/store/database.ts";
import { JobStore } from "../../src/store/job-store.ts";
import { SessionStore } from "../../src/store/session-store.ts";
import { ownIdentity } from "../../src/system/processes.ts";
import { newSandbox } from "./acting.ts";
import { scriptModel } from "./harness.ts";
import { say } from "./scripted-model.mjs";

/** Every answer is in new words, so that nothing but the worker keeps a repeated call from being stored twice. */
export function findSomething({ raw }) {
  const text = crypto.randomUUID().replaceAll("-", " ");
  const finding = { kind: "fact", title: text, text };
  const answer = raw.includes(String.raw`\"traces\":[{\"id\":\"t1\"`)
    ? { observations: [{ ...finding, traces: ["t1"] }] }
    : { memories: [{ ...finding, observations: ["o1"] }] };
  return [say(JSON.stringify(answer))];
}

/** In API mode. Once `replies` are used up, the provider finds something every time. */
export async function newJobSite(replies = []) {
  const sandbox = newSandbox();
  const model = await scriptModel(sandbox, [...replies, ...Array(100).fill(findSomething)]);
  sandbox.env.TETHER_SYNTHESIS = "api";
  const stateFolder = sandbox.path(".git/tether");
  mkdirSync(stateFolder);
  const database = openDatabase(`${stateFolder}/tether.db`);
  sandbox.onClose(() => database.close());
  const count = (from) => database.prepare(`SELECT count(*) FROM ${from}`).pluck().get();

  const endSession = (mode = "api") => {
    const id = crypto.randomUUID();
    const sessions = new SessionStore(database);
    const where = { worktree: sandbox.repo, cwd: sandbox.repo, owner: ownIdentity() };
    sessions.create({ id, kind: "run", agent: "tether", state: "RUNNING", goal: "Mend sign-in", ...where });
    new JobStore(database).expect(id, mode);
    const body = {
      type: "tool",
      cmd: "bash npm test",
      read: [],
      modified: [],
      failed: true,
      output: "1 failed",
    };
    new EventStore(database).add({ sessionId: id, at: Date.now(), body });
    sessions.end(id, { state: "COMPLETED", text: "Done" });
    return id;
  };
  return {
    sandbox,
    model,
    database,
    endSession,
    jobs: () => new JobStore(database).list(),
    /** As if its backoff, or its lease, had run out. */
    letTimePass: () => database.exec("UPDATE jobs SET due_at = 1"),
    remembered: () => ({
      observations: count("memories WHERE layer = 'observation'"),
      memories: count("memories WHERE layer = 'memory'"),
    }),
    wasWorkerStarted: () => existsSync(`${stateFolder}/logs/worker.log`),
    /** Processes with this sandbox in their environment, and whose arguments match. */
    processes: (pattern) =>
      readdirSync("/proc")
        .filter(
          (pid) => factOf(pid, "environ").includes(sandbox.root) && pattern.test(factOf(pid, "cmdline")),
        )
        .map(Number),
  };
}

export function factOf(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8").replaceAll("\0", " ");
  } catch {
    return "";
  }
}
