// Which of the calls that are running in a worktree changed a file. Comparing the tree shows only that it changed.
import { unique } from "../../core/text.ts";

/** A command that has run no longer than this has left nobody the time to save a file meanwhile. */
const QUICK_MS = 2000;

/** A running call that can have changed the file. */
export interface Suspect {
  session: string;
  /** How long it has been running. */
  ageMs: number;
  /** It is an edit that said what the file would hold, and the file holds that. */
  announcedIt: boolean;
  /** Its command has the file's name in it. */
  namesIt: boolean;
  /** Its plan is to change the file. */
  plansIt: boolean;
}

/** Who erased somebody's work. */
export interface Erasers<S> {
  /** The calls that it may have been, other than the victim's own. */
  calls: S[];
  /**
   * `sure`: they wrote what is there now. `likely`: nobody else was running a call, but the user may have saved the
   * file. `unclear`: the victim may have done it, or one of several others.
   */
  certainty: "sure" | "likely" | "unclear";
}

/** The suspects that made a write. They are of several sessions if nothing tells those apart. */
export function findWriters<S extends Suspect>(suspects: S[]): S[] {
  for (const clue of ["announcedIt", "namesIt", "plansIt"] as const) {
    const marked = suspects.filter((suspect) => suspect[clue]);
    if (isOneSession(marked)) return marked;
  }
  return suspects;
}

/**
 * Who erased the work of the `victim` session, which is null for the user. Nothing if the victim did so itself.
 * Plans are no clue here, as the victim's names every file that it wrote.
 */
export function findErasers<S extends Suspect>(suspects: S[], victim: string | null): Erasers<S> | undefined {
  const newest = suspects.toSorted((a, b) => a.ageMs - b.ageMs)[0];
  const isTelling = ({ namesIt, ageMs, session }: S): boolean =>
    namesIt || (ageMs <= QUICK_MS && session !== victim);
  const telling =
    suspects.find(({ announcedIt }) => announcedIt) ?? (newest && isTelling(newest) ? newest : undefined);
  const likeliest = suspects.filter(({ session }) => !telling || session === telling.session);
  const calls = likeliest.filter(({ session }) => session !== victim);
  if (calls.length === 0) return suspects.length === 0 ? { calls, certainty: "unclear" } : undefined;
  if (!isOneSession(likeliest)) return { calls, certainty: "unclear" };
  return { calls, certainty: telling || calls.some(({ namesIt }) => namesIt) ? "sure" : "likely" };
}

export function isOneSession(calls: { session: string }[]): boolean {
  return unique(calls.map(({ session }) => session)).length === 1;
}
