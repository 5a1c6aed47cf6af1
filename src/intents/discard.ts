// A discard is a command that would throw work away, such as `git stash`, and the paths that it reaches.
import picomatch from "picomatch";
import * as z from "zod";

export const discardSchema = z.object({
  /** The command's name, for messages: "git stash", "git reset --hard", "rm", "a redirect". */
  command: z.string(),
  /** The absolute folder that it runs in, after any literal `cd`, `pushd` and `git -C`. */
  folder: z.string(),
  /** Absolute paths, folders or globs that it is limited to. None means the whole checkout of `folder`. */
  paths: z.array(z.string()),
  /**
   * What it throws away: uncommitted changes to tracked or staged files, new files, or the branch's commits.
   */
  takes: z.array(z.enum(["modified", "untracked", "committed"])),
});
export type Discard = z.infer<typeof discardSchema>;

/** A command that deletes a branch, or moves it by force. */
export const refMoveSchema = discardSchema.pick({ command: true, folder: true }).extend({
  /** The ref's full name, or `HEAD` for the branch that is checked out. Null if only the running shell knows. */
  ref: z.string().nullable(),
  deletes: z.boolean(),
  /** The revision that it goes to. Null if there is none, or only the running shell knows. */
  to: z.string().nullable(),
});
export type RefMove = z.infer<typeof refMoveSchema>;

const CAUSE = "discard by ";

/** The cause of the overlap with a discard or a branch's move, and so of the waiver if the user allows it. */
export function discardCause(command: string): string {
  return CAUSE + command;
}

export function isDiscardCause(cause: string): boolean {
  return cause.startsWith(CAUSE);
}

/** Whether a discard's paths include this absolute one, given that it is in the same checkout. */
export function reachesFile(
  { paths }: Pick<Discard, "paths">,
  file: string,
  { matchesHidden = true } = {},
): boolean {
  return (
    paths.length === 0 ||
    paths.some((path) => isAtOrUnder(path, file) || matchesGlob(path, file, matchesHidden))
  );
}

function isAtOrUnder(path: string, file: string): boolean {
  return file === path || file.startsWith(path.endsWith("/") ? path : `${path}/`);
}

/** Whether a glob matches the file, or a folder around it. */
function matchesGlob(glob: string, file: string, dot: boolean): boolean {
  if (!/[*?[]/.test(glob)) return false;
  try {
    const matches = picomatch(glob, { dot, posix: true });
    return file
      .split("/")
      .some((_name, index, names) => index > 0 && matches(names.slice(0, index + 1).join("/")));
  } catch {
    // The pattern is too long.
    return false;
  }
}
