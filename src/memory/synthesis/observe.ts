// The first stage: from traces to observations.
import { v4 as uuid } from "uuid";
import { redact } from "../../core/redaction.ts";
import { withinTokens } from "../../core/tokens.ts";
import type { StoredEvent } from "../episodes/event.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import { type SynthesisProgress, SynthesisStore } from "../sqlite/synthesis-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { withSaidAlongside } from "../threads/rounds.ts";
import { withDecision, withFailure } from "../threads/thread.ts";
import { labelled, type MemoryContent, readObservations } from "./answers.ts";
import type { RenderedTrace } from "./chunks.ts";
import { plausibleFiles } from "./files.ts";
import { MOST_OBSERVATIONS, OBSERVE } from "./instructions.ts";
import type { Memory } from "./memory.ts";
import { relatedTo, wordingOf } from "./related.ts";
import { isNearlyIdentical, onlyRepeats } from "./repetition.ts";
import type { Synthesis } from "./synthesis.ts";

const GOAL_TOKENS = 100;

export async function observe(
  synthesis: Synthesis,
  chunk: RenderedTrace[],
  progress: SynthesisProgress,
): Promise<void> {
  const { database, session, provider, commit } = synthesis;
  const traces = labelled("t", chunk);
  const request = JSON.stringify({
    goal: withinTokens(redact(session.goal), GOAL_TOKENS),
    traces: [...traces].map(([id, { event, text }]) => ({ id, type: event.body.type, text })),
  });
  const found = readObservations((await provider.ask(OBSERVE, request)).text, traces);
  commit(() => {
    for (const { traces, files, ...words } of found.slice(0, MOST_OBSERVATIONS)) {
      const content = { ...words, files: plausibleFiles(files, session.worktree, request) };
      const sources = traces.map(({ event }) => event);
      if (isNew(synthesis, content, sources)) keep(synthesis, content, sources);
    }
    new SynthesisStore(database).advance(session.id, progress);
  });
}

function isNew({ database, session }: Synthesis, content: MemoryContent, sources: StoredEvent[]): boolean {
  const shown = new EpisodeStore(database).shownIn(session.id).map(({ text }) => text);
  const stored = [...relatedTo(database, content, "memory"), ...relatedTo(database, content, "observation")];
  const bodies = sources.map(({ body }) => body);
  // One observation may retell several of the notes that were shown.
  return ![shown.join("\n"), ...stored.map(wordingOf)].some((known) =>
    onlyRepeats(content.text, known, bodies),
  );
}

function keep(synthesis: Synthesis, content: MemoryContent, sources: StoredEvent[]): void {
  const { database, session, basisOf } = synthesis;
  const traces = sources.map(({ id }) => id);
  // The user may have deleted them during the call.
  if (new EventStore(database).get(traces).length < traces.length) return;
  const now = Date.now();
  const observation: Memory = {
    ...content,
    id: uuid(),
    layer: "observation",
    commit: basisOf(content.files),
    sessionId: session.id,
    traces,
    observations: [],
    createdAt: now,
    updatedAt: now,
  };
  // The store refuses what the user has forgotten.
  if (!new MemoryStore(database).save(observation)) return;
  new SynthesisStore(database).awaitConsolidation(observation.id);
  addToThread(synthesis, observation, sources);
}

/** Adds a decision or a failure to the thread of its latest trace's episode, unless that has it already. */
function addToThread({ database, session }: Synthesis, { kind, text }: Memory, sources: StoredEvent[]): void {
  if (kind !== "decision" && kind !== "failure") return;
  const threadId = new EpisodeStore(database)
    .ofSession(session.id)
    .findLast(({ id, threadId }) => threadId && sources.some(({ episodeId }) => episodeId === id))?.threadId;
  if (!threadId) return;
  const by = { sessionId: session.id, now: Math.max(...sources.map(({ at }) => at)) };
  new ThreadStore(database).update(threadId, (thread) => {
    const earlier = kind === "decision" ? thread.decisions : thread.failures;
    if (earlier.some((entry) => isNearlyIdentical(entry.text, text))) return thread;
    const turns = sources.flatMap((event) => new EventStore(database).wordsOfTurn(event));
    return withSaidAlongside(
      (kind === "decision" ? withDecision : withFailure)(thread, text, by),
      text,
      turns,
    );
  });
}
