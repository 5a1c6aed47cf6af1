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

/** Whether a discard's paths include this absolute one, given that it is in the same checkout. */
export function reachesFile({ paths }: Discard, file: string): boolean {
  return paths.length === 0 || paths.some((path) => isAtOrUnder(path, file) || matchesGlob(path, file));
}

function isAtOrUnder(path: string, file: string): boolean {
  return file === path || file.startsWith(path.endsWith("/") ? path : `${path}/`);
}

function matchesGlob(glob: string, file: string): boolean {
  try {
    return /[*?[]/.test(glob) && picomatch.isMatch(file, [glob, `${glob}/**`], { dot: true, posix: true });
  } catch {
    // The pattern is too long.
    return false;
  }
}
