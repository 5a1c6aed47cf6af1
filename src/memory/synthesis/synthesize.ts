// Turns a session's traces into observations, and those into memories.

import { unique } from "../../core/text.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import { headCommit } from "../../system/git/head.ts";
import { loadUserSettings, type SynthesisMode } from "../../system/settings/settings.ts";
import type { StoredEvent } from "../episodes/event.ts";
import { fingerprintOf, packBasis } from "../recall/basis.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { SynthesisStore } from "../sqlite/synthesis-store.ts";
import { chunksOf } from "./chunks.ts";
import { consolidate } from "./consolidate.ts";
import { metered } from "./daily-cap.ts";
import { failIfMisconfigured } from "./errors.ts";
import { observe } from "./observe.ts";
import { openProvider } from "./provider.ts";
import type { CommitWrites, Synthesis } from "./synthesis.ts";
import { isWorthReading } from "./traces.ts";

const MOST_CHUNKS = 4;
const MOST_READ_AHEAD = 100;

export interface SynthesisRequest {
  database: Database;
  sessionId: string;
  mode: SynthesisMode;
  signal: AbortSignal;
  commit: CommitWrites;
}

/** Runs both stages. Each result is committed with the progress that it makes, so a retry repeats one call at most. */
export async function synthesize({
  database,
  sessionId,
  mode,
  signal,
  commit,
}: SynthesisRequest): Promise<void> {
  const session = new SessionStore(database).find(sessionId);
  if (mode === "off" || !session) return;
  const store = new SynthesisStore(database);
  const progress = store.progressOf(sessionId);
  const events = new EventStore(database).of(sessionId, { afterSeq: progress.throughSeq });
  // What is not worth a call yet stays uncovered: it may be read with what a resumed session adds.
  const unread = isWorthReading(events) ? events : [];
  if (unread.length === 0 && store.unconsolidated(sessionId).length === 0) return;

  const settings = await loadUserSettings().catch(failIfMisconfigured);
  const provider = await openProvider(mode, settings, signal).catch(failIfMisconfigured);
  const synthesis: Synthesis = {
    database,
    session,
    commit,
    provider: metered(provider, { store, commit, dailyCalls: settings.synthesis.dailyCalls }),
    basisOf: await basisIn(session.worktree, events),
  };

  const most = Math.max(1, MOST_CHUNKS - progress.chunks);
  const chunks = chunksOf(unread, { tokens: provider.dataTokens, most });
  for (const [index, chunk] of chunks.entries()) {
    const isLast = index === chunks.length - 1;
    const throughSeq = (isLast ? unread.at(-1) : chunk.at(-1)?.event)?.seq ?? 0;
    await observe(synthesis, chunk, { throughSeq, chunks: isLast ? 0 : progress.chunks + index + 1 });
  }
  while (store.unconsolidated(sessionId).length > 0) await consolidate(synthesis);
}

/**
 * Returns `basisOf`. The files that the session changed are read at once, as the user may edit them or switch branch
 * during a call.
 */
async function basisIn(worktree: string, events: StoredEvent[]): Promise<Synthesis["basisOf"]> {
  const modified = unique(events.flatMap(({ body }) => (body.type === "tool" ? body.modified : [])));
  const left = new Map(modified.slice(-MOST_READ_AHEAD).map((file) => [file, fingerprintOf(worktree, file)]));
  const commit = await headCommit(worktree);
  return (files) =>
    packBasis({ commit, fingerprints: files.map((file) => left.get(file) ?? fingerprintOf(worktree, file)) });
}
