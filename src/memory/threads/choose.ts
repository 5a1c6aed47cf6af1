import { shortId } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { belongsTo, type Choice, chooseAmong } from "./choice.ts";
import type { Place } from "./shape.ts";
import { isOpen } from "./states.ts";
import { type Thread, unresolvedFailures } from "./thread.ts";

export interface Chooser extends Place {
  prompt: string;
  ownThread?: string | undefined;
  sessionId?: string | undefined;
  /** Threads that this session has left for a new task. */
  passOver?: string[] | undefined;
}

export interface ThreadChoice extends Choice {
  /** The active threads that were not chosen. */
  others: { id: string; why: string }[];
}

/** Writes nothing. */
export function chooseThread(database: Database, chooser: Chooser): ThreadChoice {
  const { ownThread, sessionId, passOver = [] } = chooser;
  const store = new ThreadStore(database);
  const active = store.list({ states: ["active"] });
  const taken = new Map(passOver.map((id) => [id, "This session left it for a new task."]));
  const rivals = active.length > 0 || ownThread ? store.presences(sessionId) : [];
  for (const rival of rivals) {
    taken.set(rival.threadId, `Session ${shortId(rival.sessionId)} is working on it.`);
  }

  const own = ownThread === undefined ? undefined : store.find(ownThread);
  const choice =
    own && isOpen(own) && !taken.has(own.id)
      ? { thread: own, why: "It is this session's own thread." }
      : chooseAmong(active, new Set(taken.keys()), {
          ...chooser,
          isUnfinished: (thread) => isUnfinished(database, thread),
        });
  const others = active
    .filter(({ id }) => id !== choice.thread?.id)
    .map((thread) => {
      const { id, branch, worktree } = thread;
      const elsewhere = `It belongs to ${branch === null ? worktree : `branch ${branch}`}.`;
      const passed = choice.thread ? "Another thread comes first." : choice.why;
      return { id, why: taken.get(id) ?? (belongsTo(thread, chooser) ? passed : elsewhere) };
    });
  return { ...choice, others };
}

/** An episode that has no outcome, though nobody is on its thread, ended in a crash. */
function isUnfinished(database: Database, thread: Thread): boolean {
  if (unresolvedFailures(thread).length > 0) return true;
  const last = new EpisodeStore(database).ofThread(thread.id).at(-1);
  return last !== undefined && last.outcome !== "completed";
}
