import type { SnapshotStore } from "../sqlite/snapshot-store.ts";
import type { VersionRecord } from "./records.ts";

export type Step = Pick<VersionRecord, "before" | "after" | "writers">;

/** The changes to one worktree's files, as steps. Each change is read only once, however long the history grows. */
export class FileSteps {
  private readonly worktree: string;
  private readonly store: SnapshotStore;
  private readonly read = new Map<string, { position: number; steps: Step[] }>();

  constructor(worktree: string, store: SnapshotStore) {
    this.worktree = worktree;
    this.store = store;
  }

  of(path: string): Step[] {
    const { position = 0, steps = [] } = this.read.get(path) ?? {};
    for (const change of this.store.changesTo(this.worktree, path, position)) addChange(steps, change);
    this.read.set(path, { position: this.store.position, steps });
    return steps.filter(({ before, after }) => before !== after);
  }
}

/** A change and its putting back are one step, and so are a writer's changes in a row. */
function addChange(steps: Step[], { before, after, writers, isPutBack }: VersionRecord): void {
  const intentsOf = ({ writers }: Step): string => writers.map(({ intent }) => intent).join();
  const [last, step] = [steps.at(-1), { before, after, writers }];
  const continues = isPutBack || (last && writers.length === 1 && intentsOf(last) === intentsOf(step));
  if (last?.after === before && continues) steps[steps.length - 1] = { ...last, after };
  else steps.push(step);
}
