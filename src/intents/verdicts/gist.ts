// A gist is what a plan is likely to be about, as opposed to what it names. These are the verdict rules for
// two gists.
import * as z from "zod";
import { memoizeByObject } from "../../core/memoize-by-object.ts";
import { unique } from "../../core/text.ts";
import { commonFiles, likeliestMeeting, likeness, type Meeting } from "./likeness.ts";
import type { Overlap } from "./plan-overlaps.ts";
import { isOneTemplate, isSameWork, newTypeOfBoth } from "./same-work.ts";

const weighted = z.array(z.tuple([z.string(), z.number()]));

const likelyFileSchema = z.object({
  path: z.string(),
  /** The chance that the work changes it. */
  weight: z.number(),
  /** Its symbols, each with the chance that it changes if the file does. */
  symbols: weighted,
  /** The share of recent commits that changed it. Set if its symbols are guesses. */
  activity: z.number().optional(),
  /** The intent has listed it, named a symbol in it, or edited it. */
  claimed: z.boolean().optional(),
  shared: z.boolean().optional(),
});
export type LikelyFile = z.infer<typeof likelyFileSchema>;

export const gistSchema = z.object({
  /** The files that the work may change, likeliest first. */
  files: z.array(likelyFileSchema),
  /** The summary's words in order, stemmed. */
  summary: z.array(z.string()),
  /** The stems of the summary that say what the work is about. */
  subject: z.array(z.string()),
  /** The stems of the subject that only spell the likeliest file's path. */
  place: z.array(z.string()),
  /** The distinctive stems of the whole plan, as a vector of length 1. */
  terms: weighted,
  /** Types that the plan names and the repository lacks, each with its stems. */
  newTypes: z.array(z.tuple([z.string(), z.string()])),
  /** The stems of what it says that it adds. */
  newThings: z.array(z.string()),
  /** What kind of file the work is for: "source", "test", "docs" or "shared". */
  aim: z.string(),
  /** Checksums of the symbols and paths that it says it changes. */
  names: z.array(z.string()),
  /** A checksum of the plan's own lists of changes, if it has any. */
  listed: z.string().optional(),
});
export type Gist = z.infer<typeof gistSchema>;

export const EMPTY_GIST: Gist = {
  files: [],
  summary: [],
  subject: [],
  place: [],
  terms: [],
  newTypes: [],
  newThings: [],
  aim: "source",
  names: [],
};

const MAX_BYTES = 2048;
export const MAX_FILES = 20;
const MAX_ITEMS = 6;
/** Two plans are held when their `likeliestMeeting` has this score, and get a notice from the lower one. */
const MEETING_SCORE = { hold: 0.14, notice: 0.05 };
/** Two plans also get a notice when their `likeness` reaches this threshold. */
const NOTICEABLE_LIKENESS = 0.8;
/** The most weight that a guessed file keeps once the intent has made real edits. */
const GUESS_BESIDE_EDITS = 0.3;
/** The cause of every overlap between gists, so that an override outlasts any rewording. */
const CAUSE = "likeness";

/** The overlap between two gists, if any. Its severity is the same either way round. */
export function compareGists(mine: Gist, theirs: Gist): Overlap | undefined {
  if (mine.aim !== theirs.aim || mine.aim === "shared") return undefined;
  const files = commonFiles(mine, theirs).filter((file) => !file.isClaimedByBoth);
  const meeting = likeliestMeeting(mine, theirs, files);
  const reason = reasonToHold(mine, theirs, meeting);
  if (reason) return { severity: "hold", evidence: reason, cause: CAUSE };

  const [likeliest] = files;
  const isNoticeable =
    (meeting?.score ?? 0) >= MEETING_SCORE.notice || likeness(mine, theirs, files) >= NOTICEABLE_LIKENESS;
  if (!likeliest || !isNoticeable) return undefined;
  return { severity: "notice", evidence: `is likely to change ${likeliest.path} too`, cause: CAUSE };
}

/**
 * Whether `compareGists` could find anything: it needs a common file, subject or new type. Most pairs of
 * plans have none, and this finds that out far sooner than comparing them would.
 */
export function mayBeAlike(mine: Gist, theirs: Gist): boolean {
  const keys = keysOf(mine);
  for (const { path } of theirs.files) if (keys.has(path)) return true;
  for (const stem of theirs.subject) if (keys.has(stem)) return true;
  return mine.newTypes.length + theirs.newTypes.length > 0 && newTypeOfBoth(mine, theirs) !== undefined;
}

const keysOf = memoizeByObject(
  ({ files, subject }: Gist) => new Set([...files.map(({ path }) => path), ...subject]),
);

function reasonToHold(mine: Gist, theirs: Gist, meeting: Meeting | undefined): string | undefined {
  const newType = newTypeOfBoth(mine, theirs);
  if (newType) return `also adds ${newType}`;
  if (mine.listed && theirs.listed && mine.listed !== theirs.listed) return undefined;
  if (isSameWork(mine, theirs)) return "plans the same work";
  if (!meeting || meeting.score < MEETING_SCORE.hold) return undefined;
  if (mine.aim !== "source" || isOneTemplate(mine, theirs)) return undefined;
  return `plans similar work, likely in ${meeting.target} too`;
}

/** Updates a gist with the files really edited, which outweigh guesses. Doing it twice changes nothing. */
export function sharpenGist(gist: Gist, editedFiles: string[]): Gist {
  if (editedFiles.length === 0) return gist;
  const known = new Map(gist.files.map((file) => [file.path, file]));
  const edited = unique(editedFiles)
    .slice(0, MAX_FILES)
    .map((path): LikelyFile => ({ symbols: [], ...known.get(path), path, weight: 1, claimed: true }));
  const others = gist.files
    .filter(({ path }) => !editedFiles.includes(path))
    .map((file) => (file.claimed ? file : { ...file, weight: Math.min(file.weight, GUESS_BESIDE_EDITS) }));
  return compactGist({ ...gist, files: [...edited, ...others].sort((a, b) => b.weight - a.weight) });
}

/** Rounds and trims a gist to the size at which it is stored. */
export function compactGist(gist: Gist): Gist {
  const round = (weight: number): number => Number(weight.toPrecision(2));
  const rounded = (entries: Gist["terms"]): Gist["terms"] =>
    entries.map(([key, weight]) => [key, round(weight)]);
  const compact: Gist = {
    ...gist,
    files: gist.files
      .slice(0, MAX_FILES)
      .map((file) => ({ ...file, weight: round(file.weight), symbols: rounded(file.symbols) })),
    terms: rounded(gist.terms),
    newTypes: gist.newTypes.slice(0, MAX_ITEMS),
    newThings: gist.newThings.slice(0, MAX_ITEMS),
    names: gist.names.slice(0, 2 * MAX_ITEMS),
  };
  while (compact.files.length > MAX_ITEMS && JSON.stringify(compact).length > MAX_BYTES) compact.files.pop();
  return compact;
}
