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

/** A writer's part in a line. */
export interface Contribution<W> {
  writers: W[];
  /** What they made it say. Empty for a lone bracket, and null if they only laid the line out. */
  wording: string | null;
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
  /** Who worded the lines that have gone. One that comes back by itself, as from a stash, is still theirs. */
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
    const added = hunks.flatMap((hunk) => this.blameWorded(hunk, writers, returning));
    const blamed = withBrackets(added, writers);
    const parts: Contribution<W>[][][] = [];
    let kept = 0;
    for (const { removed, added } of hunks) {
      parts.push(this.lines.slice(kept, removed.first - 1), blamed.splice(0, added.lines.length));
      kept = removed.first - 1 + removed.lines.length;
    }
    this.lines = [...parts, this.lines.slice(kept)].flat();
    this.text = text;
  }

  /** Notes who removes each line. Returns who had worded them. */
  private noteRemovals(hunks: LineHunk[], writers: W[]): Map<string, Contribution<W>[]> {
    const removed = new Map<string, Contribution<W>[]>();
    for (const { first, lines } of hunks.map((hunk) => hunk.removed)) {
      for (const [offset, line] of lines.entries()) {
        const key = line.trim();
        if (writers.length > 0 || !this.removers.has(key)) this.removers.set(key, writers);
        const worded = this.lines[first - 1 + offset]?.filter(({ wording }) => wording) ?? [];
        if (wordingOf(line)) for (const map of [removed, this.gone]) map.set(key, worded);
      }
    }
    return removed;
  }

  /** A new line is its writer's, and also that of whoever wrote what it keeps of the lines that it replaces. */
  private blameWorded(
    { removed, added }: LineHunk,
    writers: W[],
    returning: Map<string, Contribution<W>[]>,
  ): AddedLine<W>[] {
    const old = this.lines.slice(removed.first - 1, removed.first - 1 + removed.lines.length);
    const earlier = old.flat();
    const isSmall = earlier.length * added.lines.length <= MOST_COMPARISONS;
    const replaced = new Passage(removed.lines);
    const unmatched = removed.lines.map((line): string | null => line.trim());
    const layout = { writers, wording: null };
    return added.lines.map((line): AddedLine<W> => {
      const [key, wording] = [line.trim(), wordingOf(line)];
      const twin = unmatched.indexOf(key);
      if (twin !== -1) {
        unmatched[twin] = null;
        return { kind: "relaid", parts: [...(old[twin] ?? []), layout] };
      }
      if (!wording) return { kind: "bracket", parts: [] };
      const returned = returning.get(key);
      if (returned) return { kind: "returned", parts: writers.length > 0 ? [...returned, layout] : returned };

      const isRelaid = replaced.count(wording) > 0;
      const kept = isSmall ? earlier.flatMap((part) => keptIn(wording, isRelaid, part)) : [];
      return {
        kind: isRelaid ? "relaid" : "new",
        parts: [...kept, isRelaid ? layout : { writers, wording }],
      };
    });
  }
}

interface AddedLine<W> {
  kind: "new" | "relaid" | "returned" | "bracket";
  parts: Contribution<W>[];
}

/** Gives each new bracket or blank line to those who have the added line above it, or else the one below. */
function withBrackets<W>(added: AddedLine<W>[], writers: W[]): Contribution<W>[][] {
  let neighbour = added.find(({ kind }) => kind !== "bracket");
  return added.map((line) => {
    if (line.kind !== "bracket") {
      neighbour = line;
      return line.parts;
    }
    if (!neighbour || neighbour.kind === "new") return [{ writers, wording: "" }];
    return neighbour.parts.map((part) => ({ ...part, wording: part.wording && "" }));
  });
}

/** What a line keeps of an earlier contribution: all of it, a piece if that has been wrapped, or nothing. */
function keptIn<W>(wording: string, isRelaid: boolean, earlier: Contribution<W>): Contribution<W>[] {
  if (!earlier.wording) return [];
  if (includesWording(wording, earlier.wording)) return [earlier];
  return isRelaid && ` ${earlier.wording} `.includes(` ${wording} `) ? [{ ...earlier, wording }] : [];
}

/** git may hold a file with other line ends than the worktree does. */
export function withoutLineEnd(line: string): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}
