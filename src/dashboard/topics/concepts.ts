// The view of the concepts, and of who claims each.
import { claimsOf } from "../../intents/intent.ts";
import { viewOf } from "../../intents/intent-view.ts";
import { conceptClaimTest } from "../../registry/concept-claims.ts";
import { filterConcepts } from "../../registry/concept-filter.ts";
import type { Concept } from "../../registry/registry.ts";
import type { Sources } from "../sources.ts";
import type { Views } from "../views.ts";
import { abridge, first, MOST_PARTS } from "./bounds.ts";
import { currentIntents } from "./work.ts";

/** A listing has the master look over the whole worktree, so it is kept for longer than the claims are. */
const LISTING_KEPT_MS = 10_000;

const listings = new WeakMap<Sources, { concepts: Concept[]; at: number }>();

export async function readConcepts(sources: Sources, text: string): Promise<Views["concepts"]> {
  const concepts = await listConcepts(sources);
  // The concepts are worth showing while a team master is away.
  const intents = await currentIntents(sources).catch(() => undefined);
  const claimants = intents?.map((intent) => {
    const { id, state, summary, agent, developer, branch, worktree } = viewOf(intent);
    return { who: { id, state, summary, agent, developer, branch, worktree }, claims: claimsOf(intent) };
  });
  const declared = concepts.filter(({ kind }) => kind === "declared");
  const { items, hasMore } = first(filterConcepts(concepts, text));
  const rows = items.map(({ concept, matches }) => {
    const isClaimedBy = conceptClaimTest(concept, declared);
    const own = claimants?.filter(({ claims }) => isClaimedBy(claims)).map(({ who }) => who);
    const { name, kind, files } = concept;
    return {
      name,
      kind,
      files: abridge(files),
      matches: abridge(matches),
      claimants: own ? first(own, MOST_PARTS) : null,
    };
  });
  return { items: rows, hasMore };
}

async function listConcepts(sources: Sources): Promise<Concept[]> {
  const kept = listings.get(sources);
  if (kept && performance.now() - kept.at < LISTING_KEPT_MS) return kept.concepts;
  const concepts = await sources.concepts();
  listings.set(sources, { concepts, at: performance.now() });
  return concepts;
}
