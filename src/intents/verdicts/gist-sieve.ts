// Most pairs of plans have nothing in common, and this finds that out far sooner than comparing them would.

import { memoized } from "../../core/memoized.ts";
import type { Gist } from "./gist.ts";
import { newTypeOfBoth } from "./same-work.ts";

/** Whether `compareGists` could find anything: it needs a common file, subject or new type. */
export function mayBeAlike(mine: Gist, theirs: Gist): boolean {
  const marks = marksOf(mine);
  for (const { path } of theirs.files) if (marks.has(path)) return true;
  for (const stem of theirs.subject) if (marks.has(stem)) return true;
  return mine.newTypes.length + theirs.newTypes.length > 0 && newTypeOfBoth(mine, theirs) !== undefined;
}

const marksOf = memoized(
  ({ files, subject }: Gist) => new Set([...files.map(({ path }) => path), ...subject]),
);
