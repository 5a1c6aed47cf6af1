// Where a run, or a stage of a pipeline, takes up from.
import type { SessionRecord } from "../../store/record.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Logger } from "../../system/logger.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { EventStore } from "../sqlite/event-store.ts";

export interface EarlierWork {
  /** Whether the session has had its goal already. */
  isResumed: boolean;
  isFirstStage: boolean;
  threadId?: string;
  offered?: string;
  openEpisode?: string;
  /** The question that it stopped to ask. */
  question?: string;
}

export function earlierWork(database: Database, session: SessionRecord, log: Logger): EarlierWork {
  try {
    return read(database, session);
  } catch (error) {
    log.warn({ err: error }, "a run goes without its notes");
    return { isResumed: true, isFirstStage: false };
  }
}

function read(database: Database, { id, rootId }: SessionRecord): EarlierWork {
  const store = new EpisodeStore(database);
  const episodes = store.ofSession(rootId ?? id);
  const own = episodes.findLast(({ sessionId }) => sessionId === id);
  const open = own?.endedAt === null ? own : undefined;
  const last = open && new EventStore(database).ofEpisode(open.id).at(-1)?.body;
  return {
    isResumed: own !== undefined,
    isFirstStage: episodes.every(({ sessionId }) => sessionId === id),
    threadId: episodes.findLast(({ threadId }) => threadId)?.threadId ?? undefined,
    offered: store.shownIn(rootId ?? id).find(({ kind }) => kind === "thread")?.ref,
    openEpisode: open?.id,
    question: last?.type === "reply" ? last.text : undefined,
  };
}
