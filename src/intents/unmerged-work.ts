// Finished work that has yet to land, and how to recognise it wherever it does. Ancestry misses a squash
// or a rebase, and a patch id misses a squash that brought other changes along. So work is known by the
// lines that it adds and removes: it has landed where all of them have.
import * as z from "zod";
import { hasWords, markOf, sampleMarks } from "./line-diff.ts";

/** The marks in a fingerprint, which its files share, and the fewest that each file gets. */
const SAMPLE_SIZE = 200;
const FEWEST_MARKS = 3;
export const MAX_AGE_DAYS = 7;
export const EXPIRED = { state: "abandoned", why: `it has not landed in ${MAX_AGE_DAYS} days` } as const;
const DAY_MS = 24 * 3600_000;
// The start of a file's patch. With the `m` flag, a lone CR or U+2028 inside a changed line would start one
// too.
const FILE_START = /\n(?=diff --git )/;

export const unmergedWorkSchema = z.object({
  worktree: z.string(),
  branch: z.string().nullable(),
  /**
   * The commit from which its changes count: the last that it has in common with the base branch, or the foundation of
   * a stacked branch. Empty while the work is only presumed.
   */
  fork: z.string(),
  files: z.array(z.string()),
  /** The marks of the change to each of `files`, in order. */
  marks: z.array(z.array(z.string())),
  /** Other files of the work have landed already. */
  hasLandedPart: z.boolean(),
  /** The commit of the stash entry that has some or all of it just now. */
  stash: z.string().optional(),
});
export type UnmergedWork = z.infer<typeof unmergedWorkSchema>;

export function hasExpired(endedAt: number | undefined, now: number): boolean {
  return now - (endedAt ?? now) > MAX_AGE_DAYS * DAY_MS;
}

export interface FilePatch {
  /** The `diff --git` line, which names the file. */
  heading: string;
  /** The changed lines, with their sign. A change with no text (an image, a mode) has git's line about it. */
  lines: string[];
}

/** Reads what `git diff-tree -p --full-index` prints, for one commit or many. */
export function parsePatch(patch: string): FilePatch[] {
  return patch
    .split(FILE_START)
    .filter((section) => section.startsWith("diff --git "))
    .map((section) => {
      const [heading = "", ...rest] = section.split("\n");
      const firstHunk = rest.findIndex((line) => line.startsWith("@@"));
      const lines =
        firstHunk === -1
          ? rest.flatMap((line) => /^new mode \d+|(?<=^index \w+\.\.)\w+/.exec(line) ?? [])
          : rest.slice(firstHunk).filter((line) => /^[+-]/.test(line));
      return { heading, lines: lines.map((line) => line.replace(/\r$/, "")) };
    });
}

/** For each file of a patch of one commit, the marks by which its change can be recognised. */
export function fingerprint(patches: FilePatch[]): string[][] {
  // A file that became a link has two patches.
  const files = new Map<string, string[]>();
  for (const { heading, lines } of patches) files.set(heading, files.get(heading)?.concat(lines) ?? lines);
  const most = Math.max(FEWEST_MARKS, Math.floor(SAMPLE_SIZE / files.size));
  return [...files].map(([heading, lines]) => {
    // Whether a diff shows a line as moved, and which bracket it blames, depends on what is near.
    const present = new Set(lines);
    const isMoved = (line: string): boolean => present.has(`${line[0] === "+" ? "-" : "+"}${line.slice(1)}`);
    const steady = lines.filter((line) => hasWords(line) && !isMoved(line));
    return sampleMarks(allMarks([{ heading, lines: steady.length > 0 ? steady : lines }])).slice(0, most);
  });
}

/** The work less the files whose changes are all among `made`. Nothing if that leaves none. */
export function withoutLanded(work: UnmergedWork, made: ReadonlySet<string>): UnmergedWork | undefined {
  const isLeft = (_: unknown, index: number): boolean => !work.marks[index]?.every((mark) => made.has(mark));
  const [files, marks] = [work.files.filter(isLeft), work.marks.filter(isLeft)];
  const hasLandedPart = work.hasLandedPart || files.length < work.files.length;
  return files.length > 0 ? { ...work, files, marks, hasLandedPart } : undefined;
}

export function allMarks(patches: FilePatch[]): Set<string> {
  return new Set(patches.flatMap(({ heading, lines }) => lines.map((line) => markOf(`${heading}\n${line}`))));
}
