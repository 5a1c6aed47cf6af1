// What an agent's conversation holds already, and so need not be told. It may have begun in an earlier session.
import { unique } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { lineOf } from "../threads/text.ts";
import type { Thread } from "../threads/thread.ts";
import type { Episode } from "./episode.ts";

export interface Conversation {
  sessions: string[];
  /** The threads that it has worked on, the latest last. */
  threads: string[];
  /** The items that it was shown, each as `${kind} ${ref} ${text}`. */
  shown: string[];
  /** Its prompts, and the summaries and steps of its plans, as a thread keeps them. */
  said: Set<string>;
}

export function conversationOf(database: Database, episodes: Episode[]): Conversation {
  const store = new EpisodeStore(database);
  const said = new EventStore(database)
    .requestsIn(episodes.map(({ id }) => id))
    .flatMap((body) => (body.type === "plan" ? [body.plan.summary, ...body.plan.steps] : body.text));
  return {
    sessions: unique(episodes.map(({ sessionId }) => sessionId)),
    threads: episodes.flatMap(({ threadId }) => threadId ?? []),
    shown: episodes
      .flatMap(({ id }) => store.shownDuring(id))
      .map(({ kind, ref, text }) => `${kind} ${ref} ${text}`),
    said: new Set(said.map((text) => lineOf(text))),
  };
}

/** The thread without what the conversation put there itself. */
export function withoutOwnPart(thread: Thread, { sessions, threads, said }: Conversation): Thread {
  const unsaid = { ...thread, requirements: thread.requirements.filter((text) => !said.has(text)) };
  if (!threads.includes(thread.id)) return unsaid;
  const isOthers = ({ sessionId }: { sessionId: string | null }): boolean =>
    !sessions.includes(sessionId ?? "");
  return {
    ...unsaid,
    steps: thread.steps.filter(({ text, state }) => state === "verified" || !said.has(text)),
    decisions: thread.decisions.filter(isOthers),
    failures: thread.failures.filter(isOthers),
    handoffs: thread.handoffs.filter(isOthers),
    files: [],
  };
}
