// Which of a thread's changes to files have been taken back. There are three signs of it: the file is as it was, it
// has been so in the middle of a later round, or it has lost the lines and words that the change brought.
import { unique } from "../../core/text.ts";
import { hasHalfOf, isTakenOut, type TextMarks } from "../../intents/line-marks.ts";
import type { Round } from "./thread-schema.ts";

/** Gives a file's fingerprint as it is now, or null if that cannot be known. */
export type FileReader = (path: string) => string | null;

/** Gives the marks of a file as it is now, if it has any. */
export type MarksReader = (path: string) => TextMarks | undefined;

export type RoundFile = Round["files"][number];

/** `restored` are the files that are as they were before all of the rounds. */
export function findUndoneWrites(
  rounds: Round[],
  read: FileReader,
  readMarks: MarksReader,
): { undone: Set<RoundFile>; restored: string[] } {
  const histories = new Map<string, RoundFile[]>();
  for (const file of rounds.flatMap(({ files }) => files))
    histories.set(file.path, [...(histories.get(file.path) ?? []), file]);
  const pathsAfter = (write: RoundFile): string[] =>
    rounds
      .slice(rounds.findIndex(({ files }) => files.includes(write)) + 1)
      .flatMap(({ files }) => files.map(({ path }) => path));
  const undone = new Set<RoundFile>();
  const restored: string[] = [];
  for (const [path, writes] of histories) {
    const now = read(path) ?? writes.at(-1)?.became ?? null;
    const wholly = undoneWrites(writes, now, ({ was }) => [was]);
    if (wholly.length === writes.length) restored.push(path);
    const inPassing = undoneWrites(writes, now, ({ was, via = [] }) => [was, ...via]);
    const isGone = (write: RoundFile): boolean => {
      const { became, marks } = write;
      if (became === now) return false;
      const text = marks && readMarks(path);
      if (!inPassing.includes(write) && !(text && isTakenOut(marks, text))) return false;
      // Its lines may have been written again, or moved to another file.
      return !unique([path, ...pathsAfter(write)]).some((each) =>
        hasHalfOf(marks?.added ?? [], readMarks(each)?.lines ?? new Set()),
      );
    };
    for (const write of writes) if (wholly.includes(write) || isGone(write)) undone.add(write);
  }
  return { undone, restored };
}

/**
 * Those of one file's writes that were taken back: the file has since returned to what it was before them. A write
 * that was then made again stands. `statesBefore` gives what the file was before each step of a write.
 */
function undoneWrites(
  writes: RoundFile[],
  now: string | null,
  statesBefore: (write: RoundFile) => (string | null)[],
): RoundFile[] {
  const steps = writes.flatMap((write) => statesBefore(write).map((state) => ({ write, state })));
  const states = [...steps.map(({ state }) => state), now];
  const stepAt = (index: number): string => `${states[index]} ${states[index + 1]}`;
  const standing = new Set<string>();
  for (let index = 0; index < steps.length; index++) {
    if (states[index] !== null) index = states.lastIndexOf(states[index] ?? null);
    if (index < steps.length) standing.add(stepAt(index));
  }
  return writes.filter(
    (write) => !steps.some((step, index) => step.write === write && standing.has(stepAt(index))),
  );
}
