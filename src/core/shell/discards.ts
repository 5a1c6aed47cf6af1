// Shell commands that would throw work away. Unlike the read-only proof, this reads what a command most
// likely does: whatever it misses is still found afterwards, by comparing the tree.
import picomatch from "picomatch";
import * as z from "zod";
import { findGitDiscards } from "./discards/git.ts";
import { findInvocations } from "./discards/invocations.ts";
import { findOverwrites } from "./discards/overwrites.ts";
import type { Surroundings } from "./discards/place.ts";

export const discardSchema = z.object({
  /** For evidence: "git stash", "git reset --hard", "rm", "a redirect". */
  command: z.string(),
  /** Absolute: where it runs, after any literal `cd`, `pushd` and `git -C`. */
  folder: z.string(),
  /** Absolute paths, folders or globs that it is limited to. None means the whole checkout of `folder`. */
  paths: z.array(z.string()),
  /** Uncommitted changes to tracked or staged files; new files; work committed on the current branch. */
  takes: z.array(z.enum(["modified", "untracked", "committed"])),
});
export type Discard = z.infer<typeof discardSchema>;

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
