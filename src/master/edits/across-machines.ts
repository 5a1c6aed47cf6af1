// Compares edits with work on another machine, of which only symbols, ranges and blob ids are known.

import { messageOf } from "../../core/errors.ts";
import { containsPath } from "../../core/paths.ts";
import type { Claim } from "../../intents/claim.ts";
import { UNMEASURED } from "../../intents/extent.ts";
import { actsOnFile } from "../../intents/footprint.ts";
import { diffLines, splitLines } from "../../intents/line-diff.ts";
import { describeRange, newReplacements, sharesLines, touches } from "../../intents/ranges.ts";
import { type EditWithFootprint, editOverlap } from "../../intents/verdicts/edit-overlaps.ts";
import type { OtherWork } from "../../intents/verdicts/other-work.ts";
import { findOverlaps, isHold, type Overlap } from "../../intents/verdicts/plan-overlaps.ts";
import { readContent } from "../../system/files.ts";
import { type Blobs, withBlobs } from "../../system/git/blobs.ts";
import { committable } from "../../system/git/merge-trial.ts";
import { type FileWork, isTakenIn } from "./taken-in.ts";

const MERGE_UNKNOWN = "there is no telling whether the edits merge";

/** The overlaps with a teammate's work, at most one for each edit. */
export async function compareAcrossMachines(
  edits: EditWithFootprint[],
  otherWork: OtherWork,
): Promise<Overlap[]> {
  const theirs: FileWork[] = [
    ...otherWork.footprints,
    ...otherWork.edits.map((edit) => ({ claims: [], ...edit })),
  ];
  const claimedWhole = otherWork.planned.filter(({ whole }) => whole);
  const overlaps: Overlap[] = [];
  for (const edit of edits) {
    const evidence = clashOf(edit, claimedWhole) ?? (await compareWithWork(edit, theirs));
    if (!evidence || !(await wouldBeCommitted(edit))) continue;
    const isWritten = theirs.some(({ path }) => path === edit.path);
    overlaps.push({ ...editOverlap(edit, evidence), ...(isWritten && { merge: "unknown" }) });
  }
  return overlaps;
}

async function compareWithWork(edit: EditWithFootprint, theirs: FileWork[]): Promise<string | undefined> {
  const inTheWay = theirs.find((work) => isFileAgainstFolder(edit, work));
  if (inTheWay) return `has written ${inTheWay.path}, which cannot exist beside ${edit.path}`;
  const onFile = theirs.filter(({ path }) => path === edit.path);
  if (onFile.length === 0) return undefined;
  try {
    return await withBlobs(edit.worktree, async (blobs) => {
      for (const work of onFile) {
        const evidence = await compareFile(blobs, edit, work);
        if (evidence && !(await isTakenIn(blobs, work, edit.before))) return evidence;
      }
      return undefined;
    });
  } catch (error) {
    const why = `git could not compare the edits (${messageOf(error)})`;
    return onFile.map((work) => clashOfWork(edit, work) ?? withoutBase(edit, work, why)).find(Boolean);
  }
}

async function compareFile(
  blobs: Blobs,
  edit: EditWithFootprint,
  work: FileWork,
): Promise<string | undefined> {
  const { path, before, after } = edit;
  const { base, result, ranges } = work.extent ?? UNMEASURED;
  const mine = after === null || after === "unknown" ? after : await blobs.add(path, after);
  const isUndone = result !== null && result === base;
  if (isUndone || (mine === null ? actsOnFile(work, "remove") : mine === result)) return undefined;

  const clash = clashOfWork(edit, work);
  if (clash) return clash;
  if (!base) return result ? `has created ${path}` : withoutBase(edit, work, MERGE_UNKNOWN);
  const unknown = `also changes ${path}, and ${MERGE_UNKNOWN}`;
  if (!ranges || !mine || !before || mine === "unknown" || before === "unknown") return unknown;
  if (!(await blobs.mergesByLine(path))) return `also changes ${path}, which git does not merge by lines`;
  if (!(await blobs.has(base))) {
    const why =
      "this clone lacks the version that it began from; `git fetch` would tell whether the edits merge";
    return withoutBase(edit, work, why);
  }

  // What differed from their base before this edit, such as newer commits, is not this edit's doing.
  const was = await blobs.add(path, before);
  const [earlier, all] = await Promise.all([blobs.diff(base, was), blobs.diff(base, mine)]);
  if (!earlier || !all) return unknown;
  const own = newReplacements(all, earlier).map(({ range }) => range);
  const met = ranges.find((range) => own.some((each) => touches(each, range)));
  if (!met) return undefined;
  const where = own.some((each) => sharesLines(each, met)) ? "where this edit lands" : "next to this edit";
  return `has ${describeRange(met, path)}, ${where}`;
}

/**
 * Evidence of an overlap wherever the lines lie. Claims alone would pass over a shared file, which gets a
 * notice.
 */
function clashOfWork(edit: EditWithFootprint, work: FileWork): string | undefined {
  const { path } = edit;
  if (actsOnFile(work, "remove")) return `has removed ${path}, which this edit changes`;
  if (edit.after === null) return `has changed ${path}, which this edit removes`;
  if (edit.before === null) return `has ${actsOnFile(work, "create") ? "created" : "changed"} ${path}`;
  const symbols = work.claims.filter(({ symbol }) => symbol).map(({ concept: _concept, ...claim }) => claim);
  return clashOf({ claims: edit.claims.filter(({ symbol }) => symbol) }, symbols);
}

function clashOf({ claims }: { claims: Claim[] }, theirs: Claim[]): string | undefined {
  return findOverlaps(claims, theirs).find(isHold)?.evidence;
}

/** Evidence of an overlap when there are no lines to compare. Work on different symbols is taken to merge. */
function withoutBase(edit: EditWithFootprint, work: FileWork, why: string): string | undefined {
  const namesSymbols = ({ claims }: FileWork): boolean =>
    claims.length > 0 && claims.every(({ symbol }) => symbol);
  const isApart = namesSymbols(edit) && namesSymbols(work) && changesOnlyIndentedLines(edit);
  return isApart ? undefined : `also changes ${edit.path}, and ${why}`;
}

/**
 * Whether an edit stays off the top level. Once it touches a symbol, its claims hide that it changes an
 * import too.
 */
function changesOnlyIndentedLines({ before, after }: EditWithFootprint): boolean {
  const [was, is] = [before, after].map(
    (version) => version?.startsWith("/") && readContent(version, Infinity),
  );
  if (!Buffer.isBuffer(was) || !Buffer.isBuffer(is)) return false;
  return diffLines(splitLines(was.toString()), splitLines(is.toString()))
    .flatMap(({ removed, added }) => [...removed.lines, ...added.lines])
    .every((line) => !/^\S/.test(line));
}

function isFileAgainstFolder({ path, after }: EditWithFootprint, work: FileWork): boolean {
  if (after === null || actsOnFile(work, "remove") || path === work.path) return false;
  return containsPath(path, work.path) || containsPath(work.path, path);
}

async function wouldBeCommitted({ worktree, path }: EditWithFootprint): Promise<boolean> {
  return (await committable(worktree, [path]).catch(() => [path])).length > 0;
}
