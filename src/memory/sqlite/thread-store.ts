// Work Threads. Any process may update one, and none can replace work that it has not seen.
import type { Statement } from "better-sqlite3";
import { TetherError } from "../../core/errors.ts";
import { redactJson } from "../../core/redaction.ts";
import { shellWord, shortId } from "../../core/text.ts";
import { findByPrefix, STARTING_WITH } from "../../store/id-prefix.ts";
import { cloneOf, isRunning } from "../../store/presence.ts";
import type { Database } from "../../store/sqlite.ts";
import type { BranchRename } from "../../system/git/branch-renames.ts";
import { withBranchRenamed } from "../threads/same-thread.ts";
import { dormantIfOver, type ThreadIntent } from "../threads/states.ts";
import { type Thread, type ThreadState, threadSchema } from "../threads/thread-schema.ts";

/** A live session, or pipeline, and the thread that it last took up. */
export interface SessionOnThread {
  threadId: string;
  sessionId: string;
}

const SESSIONS_ON_THREADS = `
  SELECT live.id AS sessionId, state, owner_pid AS pid, owner_started AS started, coalesce(
    (SELECT thread_id FROM episodes
     WHERE thread_id IS NOT NULL AND session_id IN (SELECT id FROM sessions WHERE id = live.id OR root_id = live.id)
     ORDER BY started_at DESC, rowid DESC LIMIT 1),
    (SELECT threads.id FROM threads, json_each(record, '$.sessions') AS member
     WHERE threads.state = 'active' AND member.value IN (SELECT id FROM sessions WHERE id = live.id OR root_id = live.id)
     ORDER BY threads.updated_at DESC, threads.rowid DESC LIMIT 1)) AS threadId
  FROM sessions AS live
  WHERE root_id IS NULL AND state IN ('PENDING', 'RUNNING', 'WAITING_INPUT') AND threadId IS NOT NULL
    AND live.id NOT IN (SELECT coalesce(root_id, id) FROM sessions WHERE id = ?)`;

const THREAD_INTENTS = `
  SELECT state, json_array_length(record, '$.changedFiles') AS changed,
    coalesce((SELECT at FROM log WHERE intent = intents.id ORDER BY seq DESC LIMIT 1), created_at) AS at
  FROM intents WHERE id IN (SELECT value FROM json_each(:ids))
  UNION ALL SELECT state, changed, at FROM team_intents WHERE id IN (SELECT value FROM json_each(:ids))
  ORDER BY at`;

/**
 * The threads' store. One whose work has landed, or that has lain idle, reads as dormant at once, and its next write
 * stores that.
 */
export class ThreadStore {
  private readonly database: Database;
  /**
   * The prepared query, kept because it is run for every active thread, and preparing it takes longer than running
   * it.
   */
  private selectIntents:
    | Statement<[{ ids: string }], Omit<ThreadIntent, "changedFiles"> & { changed: number }>
    | undefined;

  constructor(database: Database) {
    this.database = database;
  }

  create(thread: Thread): Thread {
    return this.atomically(() => {
      this.storeDormantStates();
      return this.insert(withoutSecrets(thread));
    });
  }

  find(id: string): Thread | undefined {
    return this.select("WHERE id = ?", id)[0];
  }

  get(idPrefix: string): Thread {
    const found = findByPrefix(idPrefix, "threads", this.select.bind(this));
    if (found) return found;
    throw new TetherError(
      `there is no thread "${idPrefix}" here. Run \`tether thread list --all\` to see them.`,
    );
  }

  /** The threads in these states, or all of them, the last updated first. */
  list({ states }: { states?: ThreadState[] } = {}): Thread[] {
    const order = "ORDER BY updated_at DESC, rowid DESC";
    if (!states) return this.select(order);
    const stored = JSON.stringify([...states, "active"]);
    const threads = this.select(`WHERE state IN (SELECT value FROM json_each(?)) ${order}`, stored);
    return threads.filter(({ state }) => states.includes(state));
  }

  startingWith(idPrefix: string): Thread[] {
    return this.select(STARTING_WITH, idPrefix, idPrefix);
  }

  /** A branch's threads, the last updated first. */
  onBranch(branch: string): Thread[] {
    return this.select("WHERE branch = ? ORDER BY updated_at DESC, rowid DESC", branch);
  }

  /** The threads that a session has worked on, the last updated first. */
  ofSession(id: string): Thread[] {
    return this.select(
      `WHERE instr(record, :id) AND :id IN (SELECT value FROM json_each(record, '$.sessions'))
       ORDER BY updated_at DESC, rowid DESC`,
      { id },
    );
  }

  /** The thread that an intent last worked on. */
  ofIntent(intentId: string): Thread | undefined {
    return this.select(
      `WHERE instr(record, :id) AND :id IN (SELECT value FROM json_each(record, '$.intents'))
       ORDER BY updated_at DESC, rowid DESC LIMIT 1`,
      { id: intentId },
    )[0];
  }

  /** Changes a thread in one transaction. A `change` that returns the thread it was given writes nothing. */
  update(id: string, change: (thread: Thread) => Thread, ifVersion?: number): Thread {
    return this.atomically(() => {
      const current = this.get(id);
      if (ifVersion !== undefined) requireVersion(current, ifVersion);
      const next = change(current);
      if (next === current) return current;
      return this.write({
        ...withoutSecrets(next, current),
        version: current.version + 1,
        updatedAt: Date.now(),
      });
    });
  }

  /** Stores an imported thread as it is, over any of its id. */
  put(thread: Thread): void {
    if (this.find(thread.id)) this.write(withoutSecrets(thread));
    else this.insert(withoutSecrets(thread));
  }

  remove(id: string): boolean {
    return this.database.prepare("DELETE FROM threads WHERE id = ?").run(id).changes > 0;
  }

  hasActiveOnOtherThan(branch: string | null): boolean {
    const any = "SELECT 1 FROM threads WHERE state = 'active' AND branch <> ? LIMIT 1";
    return this.database.prepare(any).get(branch ?? "") !== undefined;
  }

  /** Moves the active threads to their branches' present names. */
  followRenames(renames: readonly BranchRename[]): void {
    for (const thread of this.list({ states: ["active"] })) {
      if (withBranchRenamed(thread, renames) !== thread)
        this.update(thread.id, (latest) => withBranchRenamed(latest, renames));
    }
  }

  hasUnmergedWork(): boolean {
    return this.list({ states: ["active"] }).some((thread) =>
      this.intentsOf(thread).some(({ state }) => state === "unmerged"),
    );
  }

  /** The ids of the threads that a session, or a pipeline's stages, worked on. */
  idsOfSession(sessionId: string): string[] {
    return this.database
      .prepare<{ sessionId: string }, string>(`
        WITH own AS (SELECT id FROM sessions WHERE id = :sessionId OR root_id = :sessionId)
        SELECT thread_id FROM episodes WHERE thread_id IS NOT NULL AND session_id IN own
        UNION SELECT threads.id FROM threads, json_each(record, '$.sessions') AS member WHERE member.value IN own`)
      .pluck()
      .all({ sessionId });
  }

  /** The live sessions that are on a thread. One that waits for its user has no process, and is live all the same. */
  presences(exceptSession?: string): SessionOnThread[] {
    return this.database
      .prepare<[string | null], SessionOnThread & { state: string; pid: number; started: string }>(
        SESSIONS_ON_THREADS,
      )
      .all(exceptSession ?? null)
      .filter((row) => row.state === "WAITING_INPUT" || isRunning(cloneOf(this.database), row))
      .map(({ threadId, sessionId }) => ({ threadId, sessionId }));
  }

  /** Stores the state of threads that have gone dormant, as every prompt reads all that are stored as active. */
  private storeDormantStates(): void {
    for (const thread of this.select("WHERE state = 'active'")) {
      if (thread.state !== "active") this.write({ ...thread, version: thread.version + 1 });
    }
  }

  private insert(thread: Thread): Thread {
    this.database
      .prepare(`
        INSERT INTO threads (id, state, version, objective, branch, updated_at, record)
        VALUES (:id, :state, :version, :objective, :branch, :updatedAt, :record)`)
      .run(rowOf(thread));
    return thread;
  }

  private write(thread: Thread): Thread {
    this.database
      .prepare(`
        UPDATE threads SET state = :state, version = :version, objective = :objective, branch = :branch,
          updated_at = :updatedAt, record = :record
        WHERE id = :id`)
      .run(rowOf(thread));
    return thread;
  }

  private select(clauses: string, ...parameters: unknown[]): Thread[] {
    const records = this.database
      .prepare(`SELECT record FROM threads ${clauses}`)
      .pluck()
      .all(...parameters);
    let presences: SessionOnThread[] | undefined;
    return records.map((record) => {
      const thread = threadSchema.parse(JSON.parse(String(record)));
      if (thread.state !== "active") return thread;
      const dormant = dormantIfOver(thread, this.intentsOf(thread), Date.now());
      if (dormant === thread) return thread;
      presences ??= this.presences();
      return presences.some(({ threadId }) => threadId === thread.id) ? thread : dormant;
    });
  }

  private intentsOf({ intents }: Thread): ThreadIntent[] {
    this.selectIntents ??= this.database.prepare(THREAD_INTENTS);
    return this.selectIntents
      .all({ ids: JSON.stringify(intents) })
      .map(({ state, changed, at }) => ({ state, changedFiles: changed > 0, at }));
  }

  private atomically<T>(work: () => T): T {
    return this.database.transaction(work).immediate();
  }
}

export function requireVersion({ id, version }: Thread, expected: number, name = shortId(id)): void {
  if (version === expected) return;
  throw new TetherError(
    `thread ${shortId(id)} is at version ${version}, not ${expected}, so nothing was changed. ` +
      `See what is new with \`tether thread show ${shellWord(name)}\`, and try again.`,
  );
}

/** Redacts the parts of a thread that changed. Its branch and worktree stay, as they are matched exactly. */
function withoutSecrets(thread: Thread, stored: Partial<Thread> = {}): Thread {
  const changed = Object.entries(thread).filter(([key, value]) => value !== stored[key as keyof Thread]);
  return {
    ...thread,
    ...redactJson(Object.fromEntries(changed)),
    branch: thread.branch,
    worktree: thread.worktree,
  };
}

function rowOf(thread: Thread): object {
  const { id, state, version, objective, branch, updatedAt } = thread;
  return { id, state, version, objective, branch, updatedAt, record: JSON.stringify(thread) };
}
