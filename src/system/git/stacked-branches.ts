// The stacks of a clone's branches, for those who only read them.
import { git } from "./git.ts";
import { type Layer, readStackIds, readStacks } from "./stacks.ts";

export interface StackedBranch {
  /** The id by which other branches' layers name it. */
  id: string;
  /** Others' work under it, each under the name that its branch has now. */
  parents: Layer[];
  /** The commit from which all of its own changes count. */
  start: string;
}

/** By branch: each that a sync has stacked on other work. */
export async function readStackedBranches(cwd: string): Promise<Map<string, StackedBranch>> {
  const stacks = await readStacks(cwd);
  const ids = stacks.size > 0 ? [...(await readStackIds(cwd))] : [];
  const branches = new Map(ids.map(([branch, id]) => [id, branch]));
  const stacked = new Map<string, StackedBranch>();
  for (const [branch, id] of ids) {
    const stack = stacks.get(id)?.stack;
    if (!stack?.layers.length) continue;
    const parents = stack.layers
      .filter((layer) => layer.id !== id)
      .map((layer) => ({ ...layer, branch: branches.get(layer.id) ?? layer.branch }));
    // A branch that has taken in work which was stacked on its own has some of its own in the foundation.
    const { foundation } = stack.layers.find((layer) => layer.id === id) ?? stack;
    stacked.set(branch, { id, parents, start: foundation });
  }
  return stacked;
}

export async function isAncestor(cwd: string, ancestor: string, commit: string): Promise<boolean> {
  return (await git(cwd, ["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
}
