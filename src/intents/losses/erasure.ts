// Whether a change to a file has erased somebody's uncommitted lines, and the file with those put back.
import { diffArrays } from "diff";
import { diffLines, type LineHunk } from "../line-diff.ts";
import { type Blame, withoutLineEnd } from "./blame.ts";
import { areAlike, includesWording, keyOf, Passage, wordingOf } from "./wording.ts";

const MOST_UNPAIRED_LINES = 200;

export interface LineChange {
  committed: string[];
  before: string[];
  after: string[];
  /** `after` is the committed file again, so even a change of layout has been undone. */
  isRevert: boolean;
}

export interface Erasure {
  /** `after`, with the erased work put back. */
  restored: string[];
  /** Putting it back takes out new text, which stands in its place. */
  replacesNewText: boolean;
  /** Nothing is left of that work in this file, and nothing has taken its place. */
  isTotal: boolean;
}

/** The lines that are replaced at one place. `at` is the index in `before` of the first. */
interface Piece {
  at: number;
  removed: string[];
  added: string[];
}

/** What the change has erased of the work of the writers that `isVictim` accepts. Nothing if it is all there. */
export function findErasure<W>(
  change: LineChange,
  blame: Blame<W>,
  isVictim: (writers: W[]) => boolean,
): Erasure | undefined {
  const { committed, before, after, isRevert } = change;
  const work = new Work(change, blame, isVictim);
  const pieces = diffLines(before, after).flatMap(piecesOf);
  const touching = pieces.filter((piece) => work.isTouchedBy(piece));
  const erasing = touching.filter((piece) => isRevert || work.isErasedBy(piece));
  if (erasing.length === 0) return undefined;

  // The brackets and the indentation that went with the erased lines come back with them.
  const oldLines = new Set(committed.map((line) => line.trim()));
  const isNew = (line: string): boolean => !oldLines.has(line.trim());
  const undone = new Set([...erasing, ...touching.filter(({ added }) => !added.some(isNew))]);
  const parts: string[][] = [];
  let replacesNewText = false;
  let kept = 0;
  for (const piece of pieces) {
    const lines = undone.has(piece) ? work.putBackIn(piece) : piece.added;
    replacesNewText ||= undone.has(piece) && piece.added.some((line) => isNew(line) && !lines.includes(line));
    parts.push(before.slice(kept, piece.at), lines);
    kept = piece.at + piece.removed.length;
  }
  const restored = [...parts, before.slice(kept)].flat();
  return { restored, replacesNewText, isTotal: !replacesNewText && work.liesWithin([...undone]) };
}

/**
 * Cuts a hunk at each line that only has another layout, and then where a line is replaced by one like it, so that a
 * change to every line is not one piece.
 */
function piecesOf({ removed, added }: LineHunk): Piece[] {
  const whole = { at: removed.first - 1, removed: removed.lines, added: added.lines };
  return cutAtPairs(whole, (a, b) => a === b).flatMap((piece) => cutAtPairs(piece, areAlike));
}

function cutAtPairs(piece: Piece, comparator: (a: string, b: string) => boolean): Piece[] {
  const { at, removed, added } = piece;
  const runs = diffArrays(removed.map(keyOf), added.map(keyOf), {
    comparator,
    maxEditLength: MOST_UNPAIRED_LINES,
  });
  if (!runs) return [piece];

  const pieces: Piece[] = [];
  let [oldEnd, newEnd, oldStart, newStart] = [0, 0, 0, 0];
  const cut = (): void => {
    if (oldEnd === oldStart && newEnd === newStart) return;
    pieces.push({
      at: at + oldStart,
      removed: removed.slice(oldStart, oldEnd),
      added: added.slice(newStart, newEnd),
    });
    [oldStart, newStart] = [oldEnd, newEnd];
  };
  for (const run of runs) {
    if (run.removed) oldEnd += run.count;
    else if (run.added) newEnd += run.count;
    else {
      for (let paired = 0; paired < run.count; paired++) {
        cut();
        [oldEnd, newEnd] = [oldEnd + 1, newEnd + 1];
      }
      cut();
    }
  }
  cut();
  return pieces;
}

/** The committed lines that the victim removed from between two indexes of `before`. */
interface Removal {
  from: number;
  to: number;
  lines: Set<string>;
}

/** The victim's uncommitted work in the file as it was before the change. */
class Work<W> {
  /** By index: the wording that the victim gave each line of theirs. */
  private readonly wrote = new Map<number, string[]>();
  private readonly removals: Removal[] = [];
  /** The indexes of everyone's uncommitted lines. A committed one that has been laid out anew is not among them. */
  private readonly uncommitted = new Set<number>();
  private readonly committed: Set<string>;
  private readonly before: Passage;
  private readonly after: Passage;

  constructor(
    { committed, before, after }: LineChange,
    blame: Blame<W>,
    isVictim: (writers: W[]) => boolean,
  ) {
    this.committed = new Set(committed.map((line) => line.trim()));
    this.before = new Passage(before);
    this.after = new Passage(after);
    const removedByVictim = (line: string): boolean => {
      const removers = blame.removers.get(line.trim());
      return removers !== undefined && isVictim(removers);
    };
    for (const { removed, added } of diffLines(committed.map(withoutLineEnd), before.map(withoutLineEnd))) {
      const [from, to] = [added.first - 1, added.first - 1 + added.lines.length];
      for (let index = from; index < to; index++) {
        if (blame.lines[index]?.some(({ wording }) => wording !== null)) this.uncommitted.add(index);
        const parts = blame.lines[index]?.filter(({ writers }) => isVictim(writers)) ?? [];
        if (parts.length > 0)
          this.wrote.set(
            index,
            parts.flatMap(({ wording }) => wording || []),
          );
      }
      // A lone bracket is like any other, so it goes with the lines around it, unless another has only indented it.
      const hasWorded = removed.lines.some((line) => wordingOf(line) && removedByVictim(line));
      const others = added.lines
        .filter((_line, offset) => !this.wrote.has(from + offset))
        .map((line) => line.trim());
      const lines = removed.lines.filter((line) =>
        wordingOf(line)
          ? removedByVictim(line)
          : (hasWorded || removedByVictim(line)) && !others.includes(line.trim()),
      );
      if (lines.length > 0)
        this.removals.push({ from, to, lines: new Set(lines.map((line) => line.trim())) });
    }
  }

  isTouchedBy(piece: Piece): boolean {
    return (
      piece.removed.some((_line, offset) => this.wrote.has(piece.at + offset)) ||
      piece.added.some((line) => this.hadRemoved(line, piece))
    );
  }

  /** Whether the piece takes away wording that the victim wrote, or brings back wording that they removed. */
  isErasedBy(piece: Piece): boolean {
    const isBack = (wording: string): boolean => this.after.count(wording) > this.before.count(wording);
    return (
      piece.removed.some((_line, offset) => this.hasLost(piece.at + offset, piece)) ||
      piece.added.some((line) => this.hadRemoved(line, piece) && isBack(wordingOf(line)))
    );
  }

  /**
   * The piece's lines with the victim's work back in them. Committed lines around that work come back too, as it
   * makes no sense alone. Whatever was written over those, or over a line like it, gives way.
   */
  putBackIn(piece: Piece): string[] {
    const { at, removed, added } = piece;
    const isCommitted = (offset: number): boolean => !this.uncommitted.has(at + offset);
    const returning = removed.filter((_line, offset) => this.wrote.has(at + offset) || isCommitted(offset));
    const standsInForOld = this.removals.some((removal) => meets(piece, removal));
    const isOverwritten =
      removed.some((line, offset) => isCommitted(offset) && wordingOf(line)) ||
      (standsInForOld &&
        returning.length === removed.length &&
        !added.some((line) => this.hadRemoved(line, piece))) ||
      (removed.length === 1 &&
        added.length === 1 &&
        areAlike(wordingOf(`${removed}`), wordingOf(`${added}`)));
    // A committed line that somebody else had removed is no rewording of the victim's.
    const isOthers = (line: string): boolean =>
      this.committed.has(line.trim()) &&
      this.before.count(wordingOf(line)) === 0 &&
      wordingOf(line) !== "" &&
      !this.hadRemoved(line, piece);
    if (isOverwritten && returning.length > 0) return [...returning, ...added.filter(isOthers)];
    const place = Math.max(
      0,
      added.findIndex((line) => this.hadRemoved(line, piece)),
    );
    const others = added.slice(place).filter((line) => !this.hadRemoved(line, piece));
    return [...added.slice(0, place), ...returning, ...others];
  }

  /** Whether these pieces cover all of the work. */
  liesWithin(pieces: Piece[]): boolean {
    const covers = (index: number): boolean =>
      pieces.some(({ at, removed }) => at <= index && index < at + removed.length);
    return (
      [...this.wrote].every(([index, wordings]) => wordings.length === 0 || covers(index)) &&
      this.removals.every((removal) => pieces.some((piece) => meets(piece, removal)))
    );
  }

  /** Whether a line's wording is gone from the file. It is not if it was only wrapped, moved or added to. */
  private hasLost(index: number, { added }: Piece): boolean {
    return (this.wrote.get(index) ?? []).some(
      (wording) =>
        this.after.count(wording) < Math.max(1, this.before.count(wording)) &&
        !added.some((line) => includesWording(wordingOf(line), wording)),
    );
  }

  private hadRemoved(line: string, piece: Piece): boolean {
    return this.removals.some((removal) => meets(piece, removal) && removal.lines.has(line.trim()));
  }
}

function meets({ at, removed }: Piece, { from, to }: Removal): boolean {
  return at <= to && from <= at + removed.length;
}
