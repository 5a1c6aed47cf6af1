// How an entry goes from one state to the next.
import { PLACEHOLDER } from "../../../core/redaction/spans.ts";
import { unique } from "../../../core/text.ts";
import { type Entry, isQueued, type Standing } from "../entry.ts";
import { parentsAwaitedBy } from "./order.ts";

export const READY: Standing = { state: "waiting", parents: [] };
export const BEHIND_COMMAND: Standing = { state: "waiting", parents: [], isBehindCommand: true };

/** The entry in a new state, with the chores that this brings. One that has left the queue can only be undone. */
export function withStanding(entry: Entry, standing: Standing, now: number): Entry {
  const isAllowed = standing.state === "undone" ? entry.standing.state === "landed" : isQueued(entry);
  if (!isAllowed) return entry;
  const next: Entry = { ...entry, standing, at: now, chores: ["log"] };
  if (isQueued(next)) return { ...next, chores: [] };
  const isRemovable = standing.state === "landed" && standing.leftOut.length === 0 && !entry.terms.keep;
  return isRemovable ? { ...next, chores: ["log", "clean up"] } : next;
}

/** The entry once these branches have landed, which it may have been waiting for. */
export function afterLandingOf(entry: Entry, branches: string[]): Entry {
  const awaited = parentsAwaitedBy(entry);
  const parents = awaited.filter((parent) => !branches.includes(parent));
  return parents.length === awaited.length ? entry : { ...entry, standing: { state: "waiting", parents } };
}

/** An entry that takes over from one that a killed command has left. It keeps that one's place, and all that was asked of it. */
export function inPlaceOf(earlier: Entry, entry: Entry): Entry {
  const [before, now] = [earlier.terms, entry.terms];
  const terms = {
    ...now,
    // A gate with a secret cannot be run from its stored form.
    gates: unique([...before.gates.filter((gate) => !gate.includes(PLACEHOLDER)), ...now.gates]),
    sandbox: now.sandbox ?? before.sandbox,
    squash: now.squash || before.squash,
    push: now.push || before.push,
    keep: now.keep || before.keep,
  };
  const { id, finishedAt } = earlier.tip === entry.tip ? earlier : entry;
  return { ...entry, id, finishedAt, terms };
}

/** Whether a new entry's work has landed since it was looked at. Its worktree may have gone with that, which blocks it. */
export function isOvertaken(entry: Entry, latest: Entry | undefined, since: number): boolean {
  if (latest?.standing.state !== "landed" || latest.at < since) return false;
  return isQueued(entry) ? entry.tip === latest.tip : entry.standing.state === "blocked";
}
