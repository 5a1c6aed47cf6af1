// A master refuses a wait that would close a cycle, but sees only its own clone. This finds one across clones.
import { type Intent, isHeld } from "../../../intents/intent.ts";
import type { Conflict } from "../../../intents/verdict.ts";

interface Wait {
  waiter: string;
  /** The session that it waits for. */
  awaited: string | undefined;
  since: number;
  conflict: Conflict;
}

/**
 * The conflicts by which a session waits for one that waits for it. Only the last to join a cycle finds it, so
 * that the others go on waiting.
 */
export function findDeadlock(session: string, intents: Intent[]): Conflict[] {
  const waits = intents.filter(isHeld).flatMap(({ session: waiter, request }) =>
    request.conflicts
      .filter(({ activity }) => activity !== "unmerged")
      .map((conflict): Wait => {
        const awaited = intents.find(({ id }) => id === conflict.intent)?.session;
        return { waiter, awaited, since: request.since, conflict };
      }),
  );
  const closesCycle = (own: Wait): boolean => {
    const earlier = waits.filter(
      ({ since, waiter }) => since < own.since || (since === own.since && waiter < session),
    );
    const reached = new Set([own.awaited]);
    for (const each of reached) {
      for (const { waiter, awaited } of earlier) if (waiter === each) reached.add(awaited);
    }
    return own.awaited !== session && reached.has(session);
  };
  return waits.filter((wait) => wait.waiter === session && closesCycle(wait)).map(({ conflict }) => conflict);
}
