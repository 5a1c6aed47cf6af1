// What has become of a thread's work, going by its files and not by anyone's words.
//
// A round is a turn that changed files, with the turns before it that changed none. It keeps what each file was before
// it, marks of the lines that it changed, and a digest of each text that it added to the thread. A round is undone when
// its changes have since been taken back, whoever did that and however. What was asked and said in it is then told to
// nobody.
import { digestOf } from "../../core/digest.ts";
import { unique } from "../../core/text.ts";
import { joinMarks } from "../../intents/line-marks.ts";
import type { WrittenFile } from "../../system/fingerprint.ts";
import { lineOf } from "./text.ts";
import type { Round, Thread } from "./thread-schema.ts";
import { type FileReader, findUndoneWrites, type MarksReader, type RoundFile } from "./undone-writes.ts";

const MOST_ROUNDS = 30;
const MOST_FILES = 20;
const MOST_VIA = 10;
const MOST_SAID = 60;
/** A text is known by this much of its start, as a thread and a summary cut it differently. */
const OPENING_LENGTH = 200;

export interface Undoing {
  /** Whether any change has been taken back. */
  isAny: boolean;
  /** Whether a text was asked or planned only in rounds that are wholly undone. */
  isRetracted(text: string): boolean;
  /** Whether a text was said only in rounds that are undone in whole or in part, and so may no longer be true. */
  isOutdated(text: string): boolean;
  /** The files that are as they were before the thread changed them. */
  restored: string[];
}

/** Starts a round, unless the last has changed nothing yet. */
export function withNewRound(thread: Thread): Thread {
  if (thread.rounds.at(-1)?.files.length === 0) return thread;
  return { ...thread, rounds: [...thread.rounds, { said: [], files: [] }].slice(-MOST_ROUNDS) };
}

/** Notes in the last round the texts that `thread` has and `earlier` lacks. */
export function withSaidSince(thread: Thread, earlier: Thread | undefined): Thread {
  const old = new Set(earlier && textsOf(earlier).map(({ identity }) => identity));
  const added = textsOf(thread).filter(({ identity }) => !old.has(identity));
  if (added.length === 0) return thread;
  return withLastRound(thread, (round) => ({
    ...round,
    said: unique([...round.said, ...added.map(({ text }) => digestOfText(text))]).slice(0, MOST_SAID),
  }));
}

/** Notes a text that was drawn from others, in each round that has one of those. */
export function withSaidAlongside(thread: Thread, text: string, sources: string[]): Thread {
  const digests = sources.map(digestOfText);
  const rounds = thread.rounds.map((round) =>
    round.said.some((digest) => digests.includes(digest))
      ? { ...round, said: unique([...round.said, digestOfText(text)]) }
      : round,
  );
  return { ...thread, rounds };
}

/** Notes in the last round what these files were before it wrote them, and how it has changed them. */
export function withOriginals(thread: Thread, written: Omit<WrittenFile, "worktree">[]): Thread {
  return written.reduce((soFar, { path, was, marks }) => {
    const files = soFar.rounds.at(-1)?.files ?? [];
    const known = files.find((file) => file.path === path);
    if (!known && files.length >= MOST_FILES) return soFar;
    const next = known
      ? files.with(files.indexOf(known), {
          ...known,
          via: (known.via ?? []).concat(was ?? []).slice(0, MOST_VIA),
          marks: known.marks && marks && joinMarks(known.marks, marks),
        })
      : [...files, { path, was, became: null, marks }];
    return withLastRound(soFar, (round) => ({ ...round, files: next }));
  }, thread);
}

/** Notes what the last round has left in its files. One that it tried and put back itself is no change. */
export function withResults(thread: Thread, read: FileReader): Thread {
  if (!thread.rounds.at(-1)?.files.length) return thread;
  return withLastRound(thread, (round) => ({
    ...round,
    files: round.files
      .map((file) => ({ ...file, became: read(file.path) }))
      .filter(({ was, became }) => was === null || was !== became),
  }));
}

export function undoingOf(
  { rounds }: Thread,
  read: FileReader,
  readMarks: MarksReader = () => undefined,
): Undoing {
  const { undone, restored } = findUndoneWrites(rounds, read, readMarks);

  /** A last round with no change only talks about the one before it. */
  const filesOf = (index: number): RoundFile[] =>
    rounds.slice(0, index + 1).findLast(({ files }) => files.length > 0)?.files ?? [];
  const saidOnlyIn = (isMeant: (files: RoundFile[]) => boolean): ((text: string) => boolean) => {
    const meant = rounds.filter((_, index) => filesOf(index).length > 0 && isMeant(filesOf(index)));
    const elsewhere = new Set(rounds.flatMap((round) => (meant.includes(round) ? [] : round.said)));
    const said = new Set(meant.flatMap(({ said }) => said).filter((digest) => !elsewhere.has(digest)));
    return (text) => said.size > 0 && said.has(digestOfText(text));
  };
  return {
    isAny: undone.size > 0,
    isRetracted: saidOnlyIn((files) => files.every((file) => undone.has(file))),
    isOutdated: saidOnlyIn((files) => files.some((file) => undone.has(file))),
    restored,
  };
}

/**
 * The thread without what was undone, or nothing if none of its aims is left. What the user has resumed is still
 * wanted, so only the replies go from that.
 */
export function standingPartOf(
  thread: Thread,
  { isRetracted, isOutdated, restored }: Undoing,
): Thread | undefined {
  const asItIs: Thread = {
    ...thread,
    handoffs: thread.handoffs.filter(({ text }) => !isOutdated(text)),
    files: thread.files.filter((path) => !restored.includes(path)),
  };
  if (thread.resumedAt !== null) return asItIs;
  const stands = (text: string | null): text is string => text !== null && !isRetracted(text);
  const requirements = thread.requirements.filter(stands);
  const objective = [thread.objective, thread.approach, ...requirements].find(stands);
  if (objective === undefined) return undefined;
  const retractedAims = [thread.objective, thread.approach].flatMap((text) =>
    text && !stands(text) ? text : [],
  );
  const quotesRetracted = (text: string): boolean => retractedAims.some((aim) => text.includes(`"${aim}"`));
  return {
    ...asItIs,
    objective,
    approach: stands(thread.approach) ? thread.approach : null,
    requirements: requirements.filter((text) => text !== objective),
    steps: thread.steps.filter(({ text, origin }) => origin === "user" || stands(text)),
    decisions: thread.decisions.filter(({ text }) => stands(text) && !quotesRetracted(text)),
    failures: thread.failures.filter(({ text }) => stands(text)),
  };
}

/** A thread's texts. An entry that is said again is a new one, so it is known by its time too. */
function textsOf(thread: Thread): { text: string; identity: string }[] {
  const { objective, approach, requirements, steps, decisions, failures, handoffs } = thread;
  const openSteps = steps.flatMap(({ text, state }) => (state === "open" ? text : []));
  return [
    ...[objective, approach ?? objective, ...requirements, ...openSteps].map((text) => ({
      text,
      identity: text,
    })),
    ...[...decisions, ...failures, ...handoffs].map(({ text, at }) => ({ text, identity: `${at} ${text}` })),
  ];
}

function withLastRound(thread: Thread, change: (round: Round) => Round): Thread {
  const last = thread.rounds.at(-1) ?? { said: [], files: [] };
  return { ...thread, rounds: [...thread.rounds.slice(0, -1), change(last)] };
}

function digestOfText(text: string): string {
  return digestOf(lineOf(text, OPENING_LENGTH)).slice(0, 12);
}
