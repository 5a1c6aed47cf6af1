// What the master knows of gates. They run in the session's own process.

import { unique } from "../../core/text.ts";
import { asOther, type Intent, isGranted } from "../intent.ts";
import type { OtherInCheckout } from "../verdict.ts";
import type { IntentSet } from "./intent-set.ts";

export function recordGates(intents: IntentSet, id: string, gates: Intent["gates"]): void {
  const intent = intents.find(id);
  const message = gates ? `its gates ${gates}` : "its tree has changed since its gates began";
  if (intent) intents.put({ ...intent, gates }, { event: "verify", actor: "agent", message });
}

/** The others with edits in this checkout, who may be to blame for a gate that fails there. */
export function othersInCheckout(
  session: string,
  worktree: string,
  intents: readonly Intent[],
): OtherInCheckout[] {
  const editedBy = ({ footprints, pending }: Intent): string[] =>
    [...footprints, ...pending.flatMap(({ edits }) => edits)]
      .filter((file) => file.worktree === worktree)
      .map(({ path }) => path);
  const own = new Set(intents.filter((intent) => intent.session === session).flatMap(editedBy));
  return intents
    .filter((intent) => intent.session !== session && isGranted(intent) && editedBy(intent).length > 0)
    .map((intent) => ({
      ...asOther(intent),
      files: unique(editedBy(intent)).filter((path) => !own.has(path)),
    }));
}
