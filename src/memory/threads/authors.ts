// Whose a thread is, for when one of its sessions is forgotten.
import type { Thread } from "./shape.ts";
import { isShapedByUser } from "./states.ts";

/** Its objective, requirements and steps do not say who gave them, so those stay. */
export function withoutSessions(thread: Thread, ids: string[]): Thread {
  const isOthers = ({ sessionId }: { sessionId: string | null }): boolean => !ids.includes(sessionId ?? "");
  return {
    ...thread,
    sessions: thread.sessions.filter((id) => !ids.includes(id)),
    decisions: thread.decisions.filter(isOthers),
    failures: thread.failures.filter(isOthers),
    evidence: thread.evidence.filter(isOthers),
    checkpoints: thread.checkpoints.filter(isOthers),
    handoffs: thread.handoffs.filter(isOthers),
  };
}

/** Whether the user, or a session that is left, has put anything into it. */
export function hasOtherAuthors(rest: Thread): boolean {
  const { sessions, decisions, checkpoints, handoffs } = rest;
  return (
    [sessions, decisions, checkpoints, handoffs].some((entries) => entries.length > 0) || isShapedByUser(rest)
  );
}
