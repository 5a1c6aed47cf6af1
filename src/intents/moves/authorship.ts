// Decides which intent made a write. A shell command's writes are found by comparing the tree, which shows
// others' writes too, so each intent keeps in `company` where others were writing while its commands ran.

import { containsPath } from "../../core/paths.ts";
import { isSamePlace, type Place, type Write } from "../change.ts";
import type { Intent } from "../intent.ts";
import type { Board } from "./board.ts";

const ANYWHERE = ".";

/**
 * Records where this intent and the others may be writing at once. Call it when a change has been allowed.
 */
export function noteCompany(board: Board, id: string): void {
  const { session } = board.get(id);
  for (const other of board.live.filter(
    (intent) => intent.session !== session && intent.pending.length > 0,
  )) {
    keepCompany(board, board.get(id), other);
    keepCompany(board, other, board.get(id));
  }
}

export function isAuthor(intent: Intent, write: Write, board: Board): boolean {
  if (write.kind === "announced") return true;
  if (intent.company.some((place) => isSamePlace(place, write))) return false;
  if (!intent.company.some((place) => isSamePlace(place, { ...write, path: ANYWHERE }))) return true;
  // Two commands were running, and only their plans can tell them apart.
  const planners = board.live.filter((each) => plansToWrite(each, write));
  return planners.length > 0 && planners.every(({ session }) => session === intent.session);
}

export function plansToWrite({ worktree, claims }: Intent, place: Place): boolean {
  return (
    worktree === place.worktree &&
    claims.some(({ action, path }) => action !== "use" && path && containsPath(path, place.path))
  );
}

function keepCompany(board: Board, watcher: Intent, writer: Intent): void {
  const watched = watcher.pending.flatMap(({ unseenIn }) => unseenIn);
  const company = [...watcher.company];
  for (const { edits, unseenIn } of writer.pending) {
    for (const { worktree, path } of [
      ...edits,
      ...unseenIn.map((worktree) => ({ worktree, path: ANYWHERE })),
    ]) {
      const place = { worktree, path };
      if (watched.includes(worktree) && !company.some((known) => isSamePlace(known, place)))
        company.push(place);
    }
  }
  if (company.length > watcher.company.length) board.put({ ...watcher, company });
}
