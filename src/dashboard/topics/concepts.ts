// The view of the concepts, and of who claims each.
import { viewOf } from "../../intents/intent-view.ts";
import type { Sources } from "../sources.ts";
import type { Views } from "../views.ts";
import { abridge, first, MOST_PARTS, MOST_ROWS } from "./bounds.ts";

export async function readConcepts(sources: Sources, text: string): Promise<Views["concepts"]> {
  const { concepts, intents } = await sources.conceptClaims(text, MOST_ROWS + 1);
  const everyone = intents?.map(viewOf).map(({ id, state, summary, agent, developer, branch, worktree }) => ({
    id,
    state,
    summary,
    agent,
    developer,
    branch,
    worktree,
  }));
  return first(
    concepts.map(({ name, kind, files, matches, claimants }) => ({
      name,
      kind,
      files: abridge(files),
      matches: abridge(matches),
      claimants: everyone
        ? first(
            everyone.filter(({ id }) => claimants.includes(id)),
            MOST_PARTS,
          )
        : null,
    })),
  );
}
