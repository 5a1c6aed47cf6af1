// What a message calls a session, so that its user has no id to copy.
import { shellWord, shortId } from "../core/text.ts";
import { canBeName } from "../session/user-messages.ts";
import { linksOnBranch } from "../store/intent-links.ts";
import type { SessionRecord } from "../store/record.ts";
import { nameOfReadyWorktree } from "../system/git/worktree-record.ts";
import type { Records } from "./records.ts";

/** The name of its ready worktree if that leads to no other session, or else its id. A stage has its pipeline's. */
export function nameForSession(
  { database, sessions }: Pick<Records, "database" | "sessions">,
  session: Pick<SessionRecord, "id">,
): string {
  const { id: ownId, rootId, worktree } = sessions.get(session.id);
  const id = rootId ?? ownId;
  const name = nameOfReadyWorktree(worktree);
  if (name === undefined || !canBeName(name)) return shortId(id);
  const isOwn = (other: string): boolean => sessions.subagents.topOf(other) === id || other === id;
  const isAlone =
    sessions.inWorktree(worktree).every((each) => isOwn(each.id)) &&
    linksOnBranch(database, name).every((link) => link.id === id || link.session === id);
  return isAlone ? shellWord(name) : shortId(id);
}
