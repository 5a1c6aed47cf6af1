// Where a remembered item came from, and where it has been shown.

import { unique } from "../../core/text.ts";
import type { SessionRecord } from "../../store/record.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Showing } from "../episodes/episode.ts";
import type { StoredEvent } from "../episodes/event.ts";
import { unpackBasis } from "../recall/basis.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { EventStore } from "../sqlite/event-store.ts";
import type { Item } from "../sqlite/item-store.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import type { Memory } from "../synthesis/memory.ts";

export interface Provenance extends Item {
  /** The full record. Null unless the item is a memory or an observation. */
  memory: Memory | null;
  /** The observations that a memory was made of, and the memories that an observation went into. */
  observations: Memory[];
  memories: Memory[];
  traces: StoredEvent[];
  sessions: Pick<SessionRecord, "id" | "agent" | "goal" | "createdAt">[];
  shown: (Omit<Showing, "kind" | "ref" | "text"> & { sessionId: string | null })[];
}

export function provenanceOf(database: Database, item: Item): Provenance {
  const store = new MemoryStore(database);
  const episodes = new EpisodeStore(database);
  const memory = (item.kind === "memory" || item.kind === "observation" ? store.find(item.id) : null) ?? null;
  const observations = memory?.observations.flatMap((id) => store.find(id) ?? []) ?? [];
  const traces = new EventStore(database).get(
    [memory, ...observations].flatMap((each) => each?.traces ?? []),
  );
  const sessions = unique([...traces.map(({ sessionId }) => sessionId), item.session ?? ""])
    .flatMap((id) => new SessionStore(database).find(id) ?? [])
    .map(({ id, agent, goal, createdAt }) => ({ id, agent, goal, createdAt }));
  const shown = episodes.effectsOf(item.kind, item.id).map(({ episodeId, at, effect, basis }) => {
    const sessionId = episodes.startingWith(episodeId)[0]?.sessionId ?? null;
    return { sessionId, episodeId, at, effect, basis };
  });
  const memories = memory ? store.madeFrom(memory.id) : [];
  return {
    ...item,
    memory: memory && withPlainCommit(memory),
    observations: observations.map(withPlainCommit),
    memories: memories.map(withPlainCommit),
    traces,
    sessions,
    shown,
  };
}

function withPlainCommit(memory: Memory): Memory {
  return { ...memory, commit: unpackBasis(memory.commit).commit };
}
