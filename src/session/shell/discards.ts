// Shell commands that would throw work away. Unlike the read-only proof, this reads what a command most
// likely does: whatever it misses is still found afterwards, by comparing the tree.
import type { Discard } from "../../intents/discard.ts";
import { findGitDiscards } from "./discards/git.ts";
import { findInvocations } from "./discards/invocations.ts";
import type { Surroundings } from "./discards/location.ts";
import { findOverwrites } from "./discards/overwrites.ts";

/** Never throws. Without `surroundings`, `~` is unknown and an ambiguous word is read both ways. */
export function findDiscards(source: string, cwd: string, surroundings: Surroundings = {}): Discard[] {
  try {
    const invocations = findInvocations(source, cwd, surroundings);
    const discards = [...findGitDiscards(invocations), ...invocations.flatMap(findOverwrites)];
    return [...new Map(discards.map((discard) => [JSON.stringify(discard), discard])).values()];
  } catch {
    // The parser can exhaust the stack.
    return [];
  }
}
