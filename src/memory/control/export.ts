import { unique } from "../../core/text.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import { unpackBasis } from "../recall/basis.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { ItemStore } from "../sqlite/item-store.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import type { Memory } from "../synthesis/memory.ts";
import { ARCHIVE_FORMAT, ARCHIVE_VERSION, type Archive } from "./archive.ts";

/** Reads all memory at one moment, in an order that makes two exports of the same memory the same text. */
export function exportArchive(database: Database): Archive {
  const sessions = new SessionStore(database);
  sessions.noticeDeaths();
  const read = (): Archive => {
    const items = new ItemStore(database);
    const all = new MemoryStore(database).list().sort(byId);
    const summaries = items
      .list({ kind: "summary" })
      .flatMap(({ session, ...item }) =>
        session && sessions.find(session) ? { ...item, sessionId: session } : [],
      );
    const traces = new EventStore(database).get(all.flatMap((each) => each.traces));
    const sessionIds = [...all, ...traces].flatMap(({ sessionId }) => sessionId ?? []);
    return {
      format: ARCHIVE_FORMAT,
      version: ARCHIVE_VERSION,
      memories: all
        .filter(({ layer }) => layer === "memory")
        .map((each) => ({ ...archived(each), observations: each.observations })),
      observations: all.filter(({ layer }) => layer === "observation").map(archived),
      traces: traces.map(({ id, sessionId, at, body }) => ({ id, sessionId, at, body })),
      pins: items
        .list({ kind: "pin" })
        .map(({ id, text, updatedAt }) => ({ key: id, value: text, updatedAt })),
      summaries: summaries.map(({ id, sessionId, title, text, updatedAt }) => ({
        sessionId,
        ...(id !== sessionId && { id }),
        goal: title,
        text,
        updatedAt,
      })),
      threads: new ThreadStore(database).list().sort(byId),
      sessions: unique([...sessionIds, ...summaries.map(({ sessionId }) => sessionId)])
        .sort()
        .map((id) => sessions.get(id))
        .map(({ id, agent, goal, state, createdAt }) => ({
          id,
          agent,
          goal,
          completed: state === "COMPLETED",
          createdAt,
        })),
    };
  };
  return database.transaction(read).deferred();
}

function archived({
  layer,
  observations,
  corrected = false,
  ...memory
}: Memory): Archive["observations"][number] {
  return { ...memory, ...unpackBasis(memory.commit), corrected };
}

function byId(a: { id: string }, b: { id: string }): number {
  return a.id < b.id ? -1 : 1;
}
