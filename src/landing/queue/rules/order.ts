// The queue's order: which entries are landed together, and which comes before which. First finished is first, but a
// parent comes before its children.
import { type Entry, isQueued } from "../entry.ts";

/** By branch: the branches that it is stacked on, and that have not landed. */
export type Parents = ReadonlyMap<string, readonly string[]>;

/** The entries to combine next: the first that is ready, and all that can share its tests and its move of the base. */
export function nextBatch(queued: Entry[]): Entry[] {
  const first = queued.find(isReady);
  return first ? queued.filter((entry) => batchOf(entry) === batchOf(first)) : [];
}

/** The branches in the order in which they land. Those that have taken each other in are one group, and land as one. */
export function groupParentsFirst(branches: string[], parents: Parents): string[][] {
  const under = new Map(branches.map((branch) => [branch, ancestorsOf(branch, parents)]));
  const isUnder = (one: string, other: string): boolean => under.get(other)?.has(one) ?? false;
  const groups: string[][] = [];
  const placed = new Set<string>();
  const place = (branch: string): void => {
    if (placed.has(branch)) return;
    const group = branches.filter(
      (each) => each === branch || (isUnder(each, branch) && isUnder(branch, each)),
    );
    for (const each of group) placed.add(each);
    for (const each of branches) if (isUnder(each, branch)) place(each);
    groups.push(group);
  };
  branches.forEach(place);
  return groups;
}

/** Whether it is in the queue, and waits for nothing but its turn. */
export function isReady(entry: Entry): boolean {
  return isQueued(entry) && parentsAwaitedBy(entry).length === 0;
}

/** Whether nothing more will happen to it unless somebody acts: it has left the queue, or no parent of its is ready. */
export function isSettled(entry: Entry, queued: Entry[]): boolean {
  const parents = parentsAwaitedBy(entry);
  return !isReady(entry) && !queued.some((other) => isReady(other) && parents.includes(other.branch));
}

export function parentsAwaitedBy({ standing }: Entry): string[] {
  return standing.state === "waiting" ? standing.parents : [];
}

function batchOf({ terms: { baseBranch, push, sandbox } }: Entry): string {
  return JSON.stringify([baseBranch, push, sandbox]);
}

function ancestorsOf(branch: string, parents: Parents): Set<string> {
  const found = new Set(parents.get(branch));
  for (const each of found) for (const parent of parents.get(each) ?? []) found.add(parent);
  return found;
}
