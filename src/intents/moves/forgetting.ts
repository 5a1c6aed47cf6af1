// Forgetting an intent's plans. It is no move like the others: it also reads ended intents, and rewrites log entries.

import { TetherError } from "../../core/errors.ts";
import { shortId, unique } from "../../core/text.ts";
import type { ForgottenPlan } from "../forgotten-plan.ts";
import type { IntentIndex } from "../index/intent-index.ts";
import { type Intent, isLive } from "../intent.ts";
import { blankEntry, FORGOTTEN, FORGOTTEN_PLAN, type ForgetDetail, isBlank } from "../log/blanking.ts";
import { hashOf } from "../log/chain.ts";
import type { StoredEntry } from "../log/entry.ts";
import type { StoreUpdate } from "./coordination-store.ts";
import { type Caller, IntentSet } from "./intent-set.ts";
import { requireRight } from "./moves.ts";
import { serveQueue } from "./serve-queue.ts";

/** A stored entry, with the hash of the one before it. */
export type ChainedEntry = StoredEntry & { previousHash: string | null };

/** All that a store holds of one intent. */
export interface PlanTraces {
  id: string;
  /** The intent itself, and every other whose record has `mentionOf` it. */
  intents: Intent[];
  entries: ChainedEntry[];
}

export interface ForgettingUpdate extends StoreUpdate {
  /** The entries whose message and detail are to be replaced with these. */
  blanked: StoredEntry[];
  result: ForgottenPlan;
}

/** The text by which another intent's record refers to this one, in a conflict, a notice or a handoff. */
export function mentionOf(id: string): string {
  return `"intent":${JSON.stringify(id)}`;
}

/** Works out what to save. Finished work keeps the claims on what it wrote, and so goes on being protected. */
export function forgetPlan(
  { id, ...traces }: PlanTraces,
  draft: IntentIndex,
  caller: Caller,
  now: number,
): ForgettingUpdate {
  for (const intent of traces.intents) draft.put(intent);
  const intents = new IntentSet(draft, now, caller);
  const intent = intents.get(id);
  requireRight(caller, "forget", intent);
  if (isLive(intent))
    throw new TetherError(`${shortId(id)} is still at work. Wait for it, or end it with \`tether stop\`.`);

  const { blanked, detail } = blankEntries(traces.entries);
  const claims = intent.claims.filter(({ path }) => path !== undefined);
  intents.put(
    withoutEvidence({ ...intent, plan: FORGOTTEN_PLAN, gists: [], claims }),
    blanked.length > 0
      ? { event: "forget", actor: "user", message: "has its plans forgotten", detail }
      : undefined,
  );
  for (const other of traces.intents) if (other !== intent) intents.put(withoutSummaryOf(id, other));
  serveQueue(intents);
  const result = { intent: id, sessions: unique(traces.intents.map(({ session }) => session)) };
  return { changed: intents.changed, entries: intents.entries, blanked, result };
}

function blankEntries(entries: ChainedEntry[]): { blanked: StoredEntry[]; detail: ForgetDetail } {
  const blanked: StoredEntry[] = [];
  const detail: ForgetDetail = { blanked: {} };
  for (const { previousHash, ...entry } of entries) {
    const blank = blankEntry(entry);
    if (!blank || isBlank(entry)) continue;
    blanked.push(blank);
    // One that was tampered with is not vouched for, so that forgetting hides nothing from an audit.
    if (entry.hash === hashOf(previousHash, entry)) detail.blanked[entry.seq] = hashOf(previousHash, blank);
  }
  return { blanked, detail };
}

/** The intent without what it was last told about its plan, which may name things that only the plan did. */
function withoutEvidence(intent: Intent): Intent {
  const refusal = intent.refusal && { ...intent.refusal, conflicts: [], handoffs: [] };
  return { ...intent, refusal, handoffs: [], notices: [], alerts: [], waivers: [] };
}

/** The value with that intent's summary blanked, wherever in it a conflict, a notice or a handoff quotes it. */
function withoutSummaryOf<T>(id: string, value: T): T {
  return JSON.parse(JSON.stringify(value), (_key, each) =>
    each?.intent === id && "summary" in each ? { ...each, summary: FORGOTTEN } : each,
  );
}
