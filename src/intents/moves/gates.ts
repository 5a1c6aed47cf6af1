// What the master knows of gates. They run in the session's own process.

import { unique } from "../../core/text.ts";
import { colleagueOf, type Intent, isGranted } from "../intent.ts";
import type { Neighbour } from "../verdict.ts";
import type { Board } from "./board.ts";

export function recordGates(board: Board, id: string, gates: "passed" | "failed"): void {
  const intent = board.find(id);
  if (intent)
    board.put({ ...intent, gates }, { event: "verify", actor: "agent", message: `its gates ${gates}` });
}

/** The others with edits in this checkout, who may be to blame for a gate that fails there. */
export function neighboursOf(session: string, worktree: string, intents: readonly Intent[]): Neighbour[] {
  const editedBy = ({ footprints, pending }: Intent): string[] =>
    [...footprints, ...pending.flatMap(({ edits }) => edits)]
      .filter((place) => place.worktree === worktree)
      .map(({ path }) => path);
  const own = new Set(intents.filter((intent) => intent.session === session).flatMap(editedBy));
  return intents
    .filter((intent) => intent.session !== session && isGranted(intent) && editedBy(intent).length > 0)
    .map((intent) => ({
      ...colleagueOf(intent),
      files: unique(editedBy(intent)).filter((path) => !own.has(path)),
    }));
}
