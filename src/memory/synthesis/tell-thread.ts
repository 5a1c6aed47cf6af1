import type { StoredEvent } from "../episodes/event.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { withDecision, withFailure } from "../threads/thread.ts";
import type { Memory } from "./memory.ts";
import { isNearlyIdentical } from "./repetition.ts";
import type { Synthesis } from "./synthesis.ts";

/** A decision or a failure also goes to the thread of its latest trace's episode, unless that has it already. */
export function tellThread(
  { database, session }: Synthesis,
  { kind, text }: Memory,
  sources: StoredEvent[],
): void {
  if (kind !== "decision" && kind !== "failure") return;
  const threadId = new EpisodeStore(database)
    .ofSession(session.id)
    .findLast(({ id, threadId }) => threadId && sources.some(({ episodeId }) => episodeId === id))?.threadId;
  if (!threadId) return;
  const by = { sessionId: session.id, now: Math.max(...sources.map(({ at }) => at)) };
  new ThreadStore(database).update(threadId, (thread) => {
    const earlier = kind === "decision" ? thread.decisions : thread.failures;
    if (earlier.some((entry) => isNearlyIdentical(entry.text, text))) return thread;
    return (kind === "decision" ? withDecision : withFailure)(thread, text, by);
  });
}
