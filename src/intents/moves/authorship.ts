// Decides which intent made a write. A shell command's writes are found by comparing the tree, which shows
// others' writes too, so each intent keeps in `company` where others were writing while its commands ran.

import { containsPath } from "../../core/paths.ts";
import { isSameFile, type WorktreeFile, type WrittenEdit } from "../change.ts";
import type { Intent } from "../intent.ts";
import type { IntentSet } from "./intent-set.ts";

const ANYWHERE = ".";

/**
 * Records where this intent and the others may be writing at once. Call it when a change has been allowed.
 */
export function noteConcurrentWriters(intents: IntentSet, id: string): void {
  const { session } = intents.get(id);
  for (const other of intents.live.filter(
    (intent) => intent.session !== session && intent.pending.length > 0,
  )) {
    noteWriter(intents, intents.get(id), other);
    noteWriter(intents, other, intents.get(id));
  }
}

export function isAuthor(intent: Intent, write: WrittenEdit, intents: IntentSet): boolean {
  if (write.kind === "announced") return true;
  if (intent.company.some((file) => isSameFile(file, write))) return false;
  if (!intent.company.some((file) => isSameFile(file, { ...write, path: ANYWHERE }))) return true;
  // Two commands were running, and only their plans can tell them apart.
  const planners = intents.live.filter((each) => plansToWrite(each, write));
  return planners.length > 0 && planners.every(({ session }) => session === intent.session);
}

export function plansToWrite({ worktree, claims }: Intent, file: WorktreeFile): boolean {
  return (
    worktree === file.worktree &&
    claims.some(({ action, path }) => action !== "use" && path && containsPath(path, file.path))
  );
}

function noteWriter(intents: IntentSet, watcher: Intent, writer: Intent): void {
  const watched = watcher.pending.flatMap(({ unseenIn }) => unseenIn);
  const company = [...watcher.company];
  for (const { edits, unseenIn } of writer.pending) {
    for (const { worktree, path } of [
      ...edits,
      ...unseenIn.map((worktree) => ({ worktree, path: ANYWHERE })),
    ]) {
      const file = { worktree, path };
      if (watched.includes(worktree) && !company.some((known) => isSameFile(known, file))) company.push(file);
    }
  }
  if (company.length > watcher.company.length) intents.put({ ...watcher, company });
}
