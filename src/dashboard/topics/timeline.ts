// The view of the log: its latest entries, and the whole course of each intent that is live or among them.
import { unique } from "../../core/text.ts";
import { viewOf } from "../../intents/intent-view.ts";
import { NO_INTENT } from "../../intents/log/entry.ts";
import type { Sources } from "../sources.ts";
import type { LogLine, Views } from "../views.ts";
import { last } from "./bounds.ts";
import { lanesOf } from "./lanes.ts";
import { currentIntents } from "./work.ts";

const MOST_ENTRIES = 500;
const MOST_ENDED_LANES = 100;

/** The whole logs of some intents, up to the entry `seq`. Each is asked for once, as the log only grows. */
interface Histories {
  seq: number;
  lines: Map<string, LogLine[]>;
}

const known = new WeakMap<Sources, Histories>();

export async function readTimeline(sources: Sources): Promise<Views["timeline"]> {
  const [latest, current] = await Promise.all([
    readLog(sources, { limit: MOST_ENTRIES + 1 }),
    currentIntents(sources),
  ]);
  const log = last(latest, MOST_ENTRIES);
  const live = new Set(current.map(({ id }) => id));
  const others = log.items.filter(({ intent, state }) => state !== NO_INTENT && !live.has(intent));
  const ended = last(unique(others.map(({ intent }) => intent).reverse()).reverse(), MOST_ENDED_LANES);
  const ids = new Set([...live, ...ended.items]);
  const lines = log.hasMore
    ? await wholeLogsOf(sources, ids, log.items)
    : log.items.filter(({ intent }) => ids.has(intent));
  const firstSeq = log.items[0]?.seq ?? 0;
  return {
    lanes: { items: lanesOf(lines, current.map(viewOf)), hasMore: ended.hasMore },
    log,
    earlier: last(
      lines.filter(({ seq }) => seq < firstSeq),
      MOST_ENTRIES,
    ).items,
  };
}

/** All the entries of these intents, in the log's order. */
async function wholeLogsOf(sources: Sources, ids: Set<string>, latest: LogLine[]): Promise<LogLine[]> {
  const before = known.get(sources);
  const isUnbroken = before !== undefined && latest.some(({ seq }) => seq === before.seq);
  const seq = latest.at(-1)?.seq ?? 0;
  const lines = new Map<string, LogLine[]>();
  for (const id of ids) {
    const kept = isUnbroken ? before.lines.get(id) : undefined;
    const added = latest.filter((line) => line.intent === id && line.seq > (kept?.at(-1)?.seq ?? 0));
    // Forgetting blanks the words of earlier entries.
    const isTrue = kept && !added.some(({ event }) => event === "forget");
    lines.set(
      id,
      isTrue ? [...kept, ...added] : await readLog(sources, { idPrefix: id, limit: Number.MAX_SAFE_INTEGER }),
    );
  }
  known.set(sources, { seq, lines });
  return [...lines.values()].flat().sort((a, b) => a.seq - b.seq);
}

async function readLog({ master }: Sources, which: { idPrefix?: string; limit: number }): Promise<LogLine[]> {
  const entries = await master.request("log", which);
  return entries.map(({ detail: _detail, hash: _hash, ...line }) => line);
}
