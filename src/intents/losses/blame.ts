// Who wrote each uncommitted line of a file, and who removed each committed one.
import { diffLines, type LineHunk } from "../line-diff.ts";
import { includesWording, Passage, wordingOf } from "./wording.ts";

/** The most lines that are compared one by one with those that they replace. */
const MOST_COMPARISONS = 250_000;

/** One change to the file. It has several `writers` if it could be any of theirs, and none if it is no call's. */
export interface BlameStep<W> {
  before: string[];
  after: string[];
  writers: W[];
}

/** A writer's part in a line. Its wording is empty if they only laid the line out. */
export interface Contribution<W> {
  writers: W[];
  wording: string;
}

export interface Blame<W> {
  /** For each line, who had a part in it. Nobody has in a committed one. */
  lines: Contribution<W>[][];
  /** By a line's trimmed text: who removed it last. */
  removers: Map<string, W[]>;
}

/** Replays the steps from the `committed` lines to the `current` ones. What lies between two steps is no call's. */
export function blameOf<W>(committed: string[], steps: BlameStep<W>[], current: string[]): Blame<W> {
  const replay = new Replay<W>(committed);
  for (const { before, after, writers } of steps) {
    replay.advance(before, []);
    replay.advance(after, writers);
  }
  replay.advance(current, []);
  return replay;
}

class Replay<W> implements Blame<W> {
  lines: Contribution<W>[][];
  readonly removers = new Map<string, W[]>();
  private text: string[];
  /** The parts in lines that have gone. One that comes back by itself, as from a stash, is still its writer's. */
  private readonly gone = new Map<string, Contribution<W>[]>();

  constructor(committed: string[]) {
    this.text = committed.map(withoutLineEnd);
    this.lines = committed.map(() => []);
  }

  advance(next: string[], writers: W[]): void {
    const text = next.map(withoutLineEnd);
    const hunks = diffLines(this.text, text);
    const movedOut = this.noteRemovals(hunks, writers);
    const returning = writers.length > 0 ? movedOut : this.gone;
    const parts: Contribution<W>[][][] = [];
    let kept = 0;
    for (const hunk of hunks) {
      const start = hunk.removed.first - 1;
      parts.push(this.lines.slice(kept, start), this.blameAdded(hunk, writers, returning));
      kept = start + hunk.removed.lines.length;
    }
    this.lines = [...parts, this.lines.slice(kept)].flat();
    this.text = text;
  }

  private noteRemovals(hunks: LineHunk[], writers: W[]): Map<string, Contribution<W>[]> {
    const removed = new Map<string, Contribution<W>[]>();
    for (const { first, lines } of hunks.map((hunk) => hunk.removed)) {
      for (const [offset, line] of lines.entries()) {
        const [key, contributions = []] = [line.trim(), this.lines[first - 1 + offset]];
        if (writers.length > 0 || !this.removers.has(key)) this.removers.set(key, writers);
        if (contributions.length === 0) continue;
        this.gone.set(key, contributions);
        if (wordingOf(line)) removed.set(key, contributions);
      }
    }
    return removed;
  }

  /** A new line is its writer's, and also that of whoever wrote what it keeps of the lines that it replaces. */
  private blameAdded(
    { removed, added }: LineHunk,
    writers: W[],
    returning: Map<string, Contribution<W>[]>,
  ): Contribution<W>[][] {
    const old = this.lines.slice(removed.first - 1, removed.first - 1 + removed.lines.length);
    const earlier = old.flat();
    const isSmall = earlier.length * added.lines.length <= MOST_COMPARISONS;
    const replaced = new Passage(removed.lines);
    const unmatched = removed.lines.map((line): string | null => line.trim());
    // The brackets of a line that has been wrapped are still part of it.
    let wrapped: Contribution<W>[] = [];
    return added.lines.map((line) => {
      const wording = wordingOf(line);
      const twin = wording ? -1 : unmatched.indexOf(line.trim());
      if (twin !== -1) unmatched[twin] = null;
      const returned = twin === -1 ? returning.get(line.trim()) : undefined;
      if (returned) return returned;
      if (!wording) return [...(old[twin] ?? wrapped), { writers, wording }];

      const isRelaid = replaced.count(wording) > 0;
      const kept = isSmall ? earlier.flatMap((part) => keptIn(wording, isRelaid, part)) : [];
      wrapped = isRelaid ? kept.map((part) => ({ ...part, wording: "" })) : [];
      return [...kept, { writers, wording: isRelaid ? "" : wording }];
    });
  }
}

/** What a line keeps of an earlier contribution: all of it, a piece if that has been wrapped, or nothing. */
function keptIn<W>(wording: string, isRelaid: boolean, earlier: Contribution<W>): Contribution<W>[] {
  if (earlier.wording === "") return [];
  if (includesWording(wording, earlier.wording)) return [earlier];
  return isRelaid && ` ${earlier.wording} `.includes(` ${wording} `) ? [{ ...earlier, wording }] : [];
}

/** git may hold a file with other line ends than the worktree does. */
export function withoutLineEnd(line: string): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}
