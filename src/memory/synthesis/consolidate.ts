// The second stage: from observations to memories.
import { v4 as uuid } from "uuid";
import { redactJson } from "../../core/redaction.ts";
import { unique } from "../../core/text.ts";
import { estimateTokens } from "../../core/tokens.ts";
import type { Database } from "../../store/sqlite.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import { SynthesisStore } from "../sqlite/synthesis-store.ts";
import { type Labelled, labelled, type MemoryContent, readMemories } from "./answers.ts";
import { plausibleFiles } from "./files.ts";
import { CONSOLIDATE } from "./instructions.ts";
import type { Memory } from "./memory.ts";
import { relatedTo } from "./related.ts";
import { isNearlyIdentical } from "./repetition.ts";
import type { Synthesis } from "./synthesis.ts";

const RELATED_TO_EACH = 3;

type Draft = MemoryContent & { observations: Memory[]; revises?: Memory | null };

/** Deals with as many of the session's new observations as one request holds. */
export async function consolidate(synthesis: Synthesis): Promise<void> {
  const { database, session, provider, commit } = synthesis;
  const [memories, progress] = [new MemoryStore(database), new SynthesisStore(database)];
  const waiting = progress.unconsolidated(session.id).flatMap((id) => memories.find(id) ?? []);
  const batch = waiting.slice(0, Math.max(1, countFitting(waiting, provider.dataTokens / 2)));
  const related = relatedToAny(database, batch);
  const observations = labelled("o", batch);
  const existing = labelled("m", related.slice(0, countFitting(related, provider.dataTokens / 2)));

  const request = JSON.stringify({ observations: listed(observations), memories: listed(existing) });
  const drafts = readMemories((await provider.ask(CONSOLIDATE, request)).text, observations, existing);
  commit(() => {
    for (const draft of drafts.slice(0, batch.length)) keep(synthesis, draft, request);
    for (const { id } of batch) progress.markConsolidated(id);
  });
}

/** The memories related to any of these observations. Each one's closest comes before any other's second. */
function relatedToAny(database: Database, observations: Memory[]): Memory[] {
  const lists = observations.map((observation) => relatedTo(database, observation, "memory"));
  const ranked = Array.from({ length: RELATED_TO_EACH }, (_, rank) =>
    lists.flatMap((list) => list[rank] ?? []),
  );
  return [...new Map(ranked.flat().map((memory) => [memory.id, memory])).values()];
}

function countFitting(memories: Memory[], tokens: number): number {
  let left = tokens;
  return memories.filter((memory) => {
    left -= estimateTokens(JSON.stringify(contentOf(memory)));
    return left >= 0;
  }).length;
}

function listed(memories: Labelled<Memory>): object[] {
  return [...memories].map(([id, memory]) => ({ id, ...redactJson(contentOf(memory)) }));
}

function contentOf({ kind, title, text, files }: MemoryContent): MemoryContent {
  return { kind, title, text, files };
}

function keep({ database, session, basisOf }: Synthesis, draft: Draft, request: string): void {
  const memories = new MemoryStore(database);
  const { observations, revises } = draft;
  const isAsSent = ({ id, updatedAt, text }: Memory): boolean => {
    const current = memories.find(id);
    return current?.updatedAt === updatedAt && current.text === text;
  };
  // The user, or another worker, may have changed or forgotten any of them during the call.
  if (!observations.every(isAsSent) || (revises && !isAsSent(revises))) return;

  const sources = revises ? [...observations, revises] : observations;
  const named = draft.files.length > 0 ? draft.files : sources.flatMap(({ files }) => files);
  const content = { ...contentOf(draft), files: plausibleFiles(named, session.worktree, request) };
  const earlier =
    revises ?? relatedTo(database, content, "memory").find((other) => isDuplicate(content, other));
  if (earlier?.corrected) return;
  const now = Date.now();
  memories.save({
    ...content,
    id: earlier?.id ?? uuid(),
    layer: "memory",
    commit: basisOf(content.files),
    sessionId: session.id,
    traces: unique([...(earlier?.traces ?? []), ...observations.flatMap(({ traces }) => traces)]),
    observations: unique([...(earlier?.observations ?? []), ...observations.map(({ id }) => id)]),
    createdAt: earlier?.createdAt ?? now,
    updatedAt: now,
  });
}

/** Whether two memories say the same. The same words about different files are different facts. */
function isDuplicate(a: MemoryContent, b: MemoryContent): boolean {
  const areApart =
    a.files.length > 0 && b.files.length > 0 && !a.files.some((file) => b.files.includes(file));
  return !areApart && isNearlyIdentical(a.text, b.text);
}
