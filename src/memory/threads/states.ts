// A thread's states. Each change of state is kept, with its reason.
//
//   active:  its work lands or is abandoned, 7 idle days, it ended empty  -> dormant
//   dormant: a plan                                                       -> active
//   any:     resume                                                       -> active
//   active, dormant: complete, once required work is verified             -> completed
//   any:     drop                                                         -> dropped
import { TetherError } from "../../core/errors.ts";
import { shellWord, shortId } from "../../core/text.ts";
import type { Intent } from "../../intents/intent.ts";
import { unverifiedWork } from "./steps.ts";
import type { Thread, ThreadLocation, ThreadState } from "./thread-schema.ts";

const IDLE_DAYS = 7;
const IDLE_MS = IDLE_DAYS * 24 * 60 * 60 * 1000;
const MOST_TRANSITIONS = 50;
export const CREATED_BY_USER = "the user created it";

/** One of a thread's intents. `at` is when the last thing happened to it. */
export interface ThreadIntent {
  state: Intent["state"];
  changedFiles: boolean;
  at: number;
}

export function isOpen({ state }: Thread): boolean {
  return state === "active" || state === "dormant";
}

/** Whether the user created the thread, or gave it a step. */
export function isShapedByUser({ transitions, steps }: Thread): boolean {
  return transitions[0]?.reason === CREATED_BY_USER || steps.some(({ origin }) => origin === "user");
}

export function moveTo(thread: Thread, to: ThreadState, reason: string, at: number): Thread {
  if (thread.state === to) return thread;
  const transitions = [...thread.transitions, { from: thread.state, to, reason, at }];
  return { ...thread, state: to, transitions: transitions.slice(-MOST_TRANSITIONS) };
}

/** Makes a thread dormant if its work is over or it has been idle. Only for one that no live session is on. */
export function dormantIfOver(thread: Thread, intents: ThreadIntent[], now: number): Thread {
  if (thread.state !== "active") return thread;
  const ending = endingOf(thread, intents);
  if (ending)
    return moveTo(thread, "dormant", ending, Math.max(thread.updatedAt, ...intents.map(({ at }) => at)));
  const dormantAt = thread.updatedAt + IDLE_MS;
  return now < dormantAt ? thread : moveTo(thread, "dormant", `it was idle for ${IDLE_DAYS} days`, dormantAt);
}

/**
 * Makes a thread dormant if nothing came of it, so that such threads do not pile up. One that the user made or
 * resumed stays.
 */
export function dormantIfEmpty(thread: Thread, now: number): Thread {
  const { files, failures, checkpoints, resumedAt } = thread;
  const isUsers = resumedAt !== null || isShapedByUser(thread);
  if (thread.state !== "active" || isUsers || files.length + failures.length + checkpoints.length > 0)
    return thread;
  return moveTo(thread, "dormant", "its work ended with nothing changed", now);
}

export function resume(thread: Thread, { branch, worktree }: ThreadLocation, now: number): Thread {
  return { ...moveTo(thread, "active", "the user resumed it", now), branch, worktree, resumedAt: now };
}

export function complete(thread: Thread, now: number, name = shortId(thread.id)): Thread {
  const unverified = unverifiedWork(requireOpen(thread, name));
  if (unverified.length === 0) return moveTo(thread, "completed", "the user completed it", now);
  const next = `Verify it with \`tether thread verify ${shellWord(name)} --all --run COMMAND\`.`;
  throw new TetherError(
    [
      "the thread cannot complete while this is unverified:",
      ...unverified.map((line) => `  ${line}`),
      next,
    ].join("\n"),
  );
}

export function drop(thread: Thread, now: number): Thread {
  return moveTo(thread, "dropped", "the user dropped it", now);
}

/** `name` is what the user has called it. */
export function requireOpen(thread: Thread, name = shortId(thread.id)): Thread {
  if (isOpen(thread)) return thread;
  throw new TetherError(
    `thread ${shortId(thread.id)} is ${thread.state}. Run \`tether thread resume ${shellWord(name)}\` to open it again.`,
  );
}

function endingOf(thread: Thread, intents: ThreadIntent[]): string | undefined {
  if (intents.some(({ state }) => state === "active" || state === "held" || state === "unmerged"))
    return undefined;
  // What had ended before the user resumed it, they knew of.
  const recent = intents.filter(({ at }) => at > (thread.resumedAt ?? 0));
  if (recent.some(({ state }) => state === "merged")) return "its work landed";
  // Outside git, or on the base branch, work is in place as soon as it stops, even half done.
  const isFailing = thread.failures.some(({ gate, resolvedAt }) => gate !== null && resolvedAt === null);
  if (recent.some(({ state, changedFiles }) => state === "closed" && changedFiles)) {
    return isFailing ? undefined : "its work landed";
  }
  return recent.at(-1)?.state === "abandoned" ? "its work was abandoned" : undefined;
}
