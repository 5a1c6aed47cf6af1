// What one intent may do to the lines that another has written in its checkout.
import { containsPath } from "../../core/paths.ts";
import { editCause, type WorktreeFile } from "../change.ts";
import { type Intent, isGranted } from "../intent.ts";
import { hasTakenIn } from "../verdicts/taking-in.ts";

/**
 * `discard`: the user allowed this very command. `change`: anything, as that is how work is built on. `rewrite`: the
 * same, short of taking all of that work out. `none`: nothing but adding to the lines, or laying them out.
 */
export type Permission = "discard" | "change" | "rewrite" | "none";

export interface Act {
  file: WorktreeFile;
  /** It is an edit that quoted the lines that it replaced, so its author knew of them. */
  isTargeted: boolean;
  /** The names of the discards that were recognised in its command. */
  discards: string[];
  /** Everyone touches a `shared` file. A `generated` one is also written afresh each time. */
  fileKind: "own" | "shared" | "generated";
}

export function permissionOf(writer: Intent, other: Intent, act: Act): Permission {
  const { file, isTargeted, discards, fileKind } = act;
  const allows = (one: Intent, { id }: Intent, cause: string): boolean =>
    one.waivers.some((waiver) => waiver.intent === id && waiver.cause === cause && !waiver.isLate);
  if (discards.some((command) => allows(writer, other, `discard by ${command}`))) return "discard";

  const isFinished = !isGranted(other) || hasTakenIn(writer, other);
  const wasHanded = writer.handoffs.some(({ intent }) => intent === other.id);
  const mayBuildOn =
    allows(writer, other, editCause(file.path)) ||
    allows(other, writer, editCause(file.path)) ||
    (isFinished && (wasHanded || plansToWrite(writer, file)));
  if (isTargeted && (mayBuildOn || isFinished || fileKind !== "own")) return "change";
  if (isFinished && plansToRemove(writer, file)) return "change";
  return mayBuildOn || fileKind === "generated" ? "rewrite" : "none";
}

export function plansToWrite({ worktree, claims }: Intent, file: WorktreeFile): boolean {
  return (
    worktree === file.worktree &&
    claims.some(({ action, path }) => action !== "use" && path && containsPath(path, file.path))
  );
}

function plansToRemove({ claims }: Intent, file: WorktreeFile): boolean {
  return claims.some(({ action, path }) => action === "remove" && path && containsPath(path, file.path));
}
