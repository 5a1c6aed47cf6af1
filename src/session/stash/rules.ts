// All worktrees share one stash, and git takes the top entry whoever made it. These rules say whose an entry is, and
// whether a script would take one that is not its own.

import type { StashEntry } from "../../system/git/stash.ts";
import type { Stasher } from "../../system/stash-makers.ts";
import type { EntryName, StashStep } from "../shell/discards/stash-steps.ts";

export interface PlacedEntry extends StashEntry {
  position: number;
  /** `own` may be thrown away. `usable` may only be put back in the tree. */
  standing: "own" | "usable" | "other's";
}

/** A step that would take an entry which is not its own. */
export interface Trespass {
  command: string;
  entry: PlacedEntry;
  /** Why that is not plain from the command. */
  because?: "entry unknown" | "nothing to stash";
}

/** `maker` is whose call made the entry, if a wrapped one is known to have. `branch` is the one that `taker` is on. */
export function standingOf(
  entry: StashEntry,
  maker: Stasher | undefined,
  taker: Stasher,
  branch: string | null,
): PlacedEntry["standing"] {
  if (!maker) return taker.isPlain && entry.branch === branch ? "usable" : "other's";
  const isSameTree = maker.worktree === taker.worktree;
  // Subagents in worktrees of their own are as apart as any two agents.
  if (maker.session === taker.session) return isSameTree || maker.author === taker.author ? "own" : "other's";
  return isSameTree && maker.isPlain && taker.isPlain ? "own" : "other's";
}

/** Plays the steps on the stash as it is. `findsWork` says whether a push has anything to stash. */
export function findTrespass(
  steps: readonly StashStep[],
  entries: readonly PlacedEntry[],
  findsWork: (push: StashStep & { kind: "push" }) => boolean,
): Trespass | undefined {
  let stack: (PlacedEntry | "new")[] = [...entries];
  let hasEmptyPush = false;
  for (const step of steps) {
    if (step.kind === "autostash") continue;
    if (step.kind === "store" || step.kind === "push") {
      if (step.kind === "store" || findsWork(step)) stack.unshift("new");
      else hasEmptyPush = true;
      continue;
    }
    const taken = stack.filter((entry, position) => isNamed(step.entry, entry, position));
    const entry = taken
      .filter((each) => each !== "new")
      .find(({ standing }) => standing === "other's" || (standing === "usable" && step.kind === "drop"));
    if (entry) {
      const isByPosition = typeof step.entry === "number";
      const because = isByPosition && hasEmptyPush ? "nothing to stash" : undefined;
      return { command: step.command, entry, because: step.entry === "any" ? "entry unknown" : because };
    }
    if (step.kind !== "apply") stack = stack.filter((each, position) => !isNamed(step.entry, each, position));
  }
  return undefined;
}

/**
 * The entries that a call made, of those that have appeared since it began. Others may have stashed meanwhile, so it
 * gets no more than it has steps for, and those of the branch that it began on come first.
 */
export function entriesMadeBy(
  steps: readonly StashStep[],
  appeared: readonly StashEntry[],
  branch: string | null,
  branchesElsewhere: readonly (string | null)[],
): StashEntry[] {
  const count = (...kinds: string[]): number => steps.filter(({ kind }) => kinds.includes(kind)).length;
  const oldestFirst = appeared.toReversed();
  const pushed = [
    ...oldestFirst.filter((entry) => entry.branch === branch),
    ...oldestFirst.filter(
      (entry) =>
        entry.branch !== undefined && entry.branch !== branch && !branchesElsewhere.includes(entry.branch),
    ),
  ];
  const stored = oldestFirst.filter((entry) => entry.branch === undefined);
  return [...pushed.slice(0, count("push", "store")), ...stored.slice(0, count("store", "autostash"))];
}

function isNamed(name: EntryName, entry: PlacedEntry | "new", position: number): boolean {
  if (typeof name === "object") return entry !== "new" && entry.commit.startsWith(name.commit);
  return typeof name === "string" || name === position;
}
