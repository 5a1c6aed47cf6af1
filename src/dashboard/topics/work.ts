// The view of who works on what, and of the queue.

import { unique } from "../../core/text.ts";
import { endsIfRefused, type Intent, isHeld } from "../../intents/intent.ts";
import { viewOf } from "../../intents/intent-view.ts";
import { type MergeState, NO_MERGE_STATE } from "../../intents/merge-state.ts";
import { situationOf } from "../../intents/moves/overrides.ts";
import { mayOverride } from "../../intents/origin.ts";
import { isAtWork } from "../../landing/queue/joining/fitness.ts";
import { type EntryView, viewQueue } from "../../landing/queue/view.ts";
import { askMergeStates } from "../../protocol/work-requests.ts";
import type { Sources } from "../sources.ts";
import type { Views, WorkRow } from "../views.ts";
import { abridge, first, MOST_PARTS, MOST_ROWS } from "./bounds.ts";

const LANDED_SHOWN_MS = 10 * 60_000;
const MERGE_STATES_PATIENCE_MS = 1000;

const lastMergeStates = new WeakMap<Sources, Map<string, MergeState>>();

export async function readWork(sources: Sources): Promise<Views["work"]> {
  const current = await currentIntents(sources);
  const tokenOwner = await sources.tokenOwner();
  const states = await latestMergeStates(sources);
  const landedSince = Date.now() - LANDED_SHOWN_MS;
  const queue = await viewQueue(sources, { intents: current, agents: sources.agents, landedSince });
  const intents = current.map((intent): WorkRow => {
    const work = { ...viewOf(intent), ...(states?.get(intent.id) ?? NO_MERGE_STATE) };
    return {
      ...work,
      situation: situationOf(intent),
      waitsFor: work.conflicts.length,
      mayOverride: !tokenOwner || mayOverride(tokenOwner, intent),
      mayLand: work.committed !== null && !isHeld(intent) && !isAtWork(intent) && !isQueued(work, queue),
      replanEndsIt: endsIfRefused(intent),
    };
  });
  const inState = (wanted: string): WorkRow[] => intents.filter(({ state }) => state === wanted);
  const [held, active, unmerged] = [inState("held"), inState("active"), inState("unmerged")];
  const ordered = [...held, ...active, ...unmerged];
  // However many intents are held, those that they wait for keep a row, and with it a button.
  const otherIds = new Set(held.flatMap(({ conflicts }) => conflicts.map(({ intent }) => intent)));
  const awaited = [...active, ...unmerged].filter(({ id }) => otherIds.has(id));
  const kept = new Set(unique([...awaited.slice(0, MOST_ROWS / 2), ...ordered]).slice(0, MOST_ROWS));
  const counts = { held: held.length, active: active.length, unmerged: unmerged.length };
  const items = ordered.filter((intent) => kept.has(intent)).map(abridgeIntent);
  return { items, hasMore: items.length < ordered.length, counts, queue: first(queue) };
}

export function currentIntents({ master }: Sources): Promise<Intent[]> {
  return master.request("status", { all: false });
}

function isQueued({ branch }: { branch: string | null }, queue: EntryView[]): boolean {
  return queue.some((entry) => entry.branch === branch && entry.position !== null);
}

/** While git is slow, the page keeps the states that it has, and the holds on it stay current. */
async function latestMergeStates(sources: Sources): Promise<Map<string, MergeState> | undefined> {
  const states = await askMergeStates(sources.master, MERGE_STATES_PATIENCE_MS);
  if (states) lastMergeStates.set(sources, states);
  return lastMergeStates.get(sources);
}

function abridgeIntent(intent: WorkRow): WorkRow {
  // Queued conflicts go last: in a long queue everyone waits for all before, which says less than who has the claim.
  const conflicts = intent.conflicts.toSorted(
    (a, b) => Number(a.activity === "queued") - Number(b.activity === "queued"),
  );
  return {
    ...intent,
    steps: abridge(intent.steps),
    claims: abridge(intent.claims),
    changed_files: abridge(intent.changed_files),
    conflicts: conflicts.slice(0, MOST_PARTS),
  };
}
