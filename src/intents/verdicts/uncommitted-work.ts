// Whether an intent's work in a file is still uncommitted. A footprint outlives the commit of its work, so
// having one in a file that differs from HEAD does not settle that.
import { footprintOfEdit, type OutlinedText } from "../edit-footprint.ts";
import type { Footprint } from "../footprint.ts";
import { diffLines, markOf, splitLines } from "../line-diff.ts";

/** A file as HEAD has it, and as it would be committed. Null stands for no file. */
export interface Versions {
  committed: OutlinedText | null;
  next: OutlinedText | null;
}

/** Whether what `next` changes includes the other's work. `own` is the committer's footprint there, if any. */
export function includesWorkOf(other: Footprint, own: Footprint | undefined, versions: Versions): boolean {
  const [before, after] = [linesOf(versions.committed), linesOf(versions.next)];
  const committed = new Set(before.map(markOfLine));
  const added = new Set(after.map(markOfLine).filter((mark) => !committed.has(mark)));
  if (other.wrote.some((mark) => added.has(mark))) return true;
  // What is new is a third party's if the other's lines are committed already. A removal leaves no mark to go by.
  if (!own) return added.size === 0 || !other.wrote.some((mark) => committed.has(mark));

  const [theirSymbols, ownSymbols] = [symbolsOf(other), symbolsOf(own)];
  const touched = symbolsOf(footprintOfEdit(other, versions.committed, versions.next));
  if (touched.some((symbol) => theirSymbols.includes(symbol) && !ownSymbols.includes(symbol))) return true;
  if (other.wrote.length > 0 || theirSymbols.length > 0) return false;
  const isOwn = (line: string): boolean => own.wrote.includes(markOfLine(line));
  return diffLines(before, after).some((hunk) => !hunk.added.lines.some(isOwn));
}

function linesOf(version: OutlinedText | null): string[] {
  return splitLines(version?.text ?? "");
}

function markOfLine(line: string): string {
  return markOf(line.trim());
}

function symbolsOf({ claims }: Pick<Footprint, "claims">): string[] {
  return claims.flatMap(({ symbol }) => symbol ?? []);
}
