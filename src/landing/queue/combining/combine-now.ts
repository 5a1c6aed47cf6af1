// Combining a batch on the base branch as the clone has it just now, for a landing or for a preview of one.
import { readClone } from "../../git/clone.ts";
import { withScratchFolder } from "../../switching/journal.ts";
import type { QueueStore } from "../store.ts";
import type { BaseBranch } from "../turn/base-branch.ts";
import { type Combination, combine, type Ground } from "./combine.ts";
import type { Source } from "./contribution.ts";

type Options<T extends Source> = Pick<Ground<T>, "tips" | "squashed"> & { dryRun: boolean };

export function combineNow<T extends Source>(
  base: BaseBranch,
  store: QueueStore,
  batch: T[],
  { tips, squashed, dryRun }: Options<T>,
): Promise<Combination<T>> {
  return withScratchFolder(base.home, async (scratch) => {
    const [clone, checkout] = await Promise.all([
      readClone({ worktree: base.home, baseBranch: base.name, dryRun }, scratch),
      base.checkout(),
    ]);
    return combine(clone, batch, { tips, checkout, squashed, hasLanded: (layer) => store.hasLanded(layer) });
  });
}
