// A clone's branches and stacks, as they were when a sync began.
import { dirname } from "node:path";
import { baseName, landingPlaces, listBranches, localName, type Ref } from "../../system/git/base-branch.ts";
import { commonFolderOf } from "../../system/git/head.ts";
import { readStackIds, readStacks, type StoredStack } from "../../system/git/stacks.ts";
import { Blocked } from "../stops.ts";
import type { Parent } from "../sync/request.ts";
import { History } from "./history.ts";
import { Repository } from "./repository.ts";

export interface Clone {
  repo: Repository;
  history: History;
  /** Every branch, local and remote, by its full name. */
  refs: Map<string, Ref>;
  /** The local name of the base branch. */
  baseBranch: string;
  /** By id. */
  stacks: Map<string, StoredStack>;
  /** By branch. */
  stackIds: Map<string, string>;
}

export async function readClone(
  { worktree, baseBranch, dryRun }: { worktree: string; baseBranch: string | null; dryRun: boolean },
  scratch: string,
  env: NodeJS.ProcessEnv = {},
): Promise<Clone> {
  const [repo, refs, stacks, stackIds] = await Promise.all([
    Repository.open(worktree, scratch, env),
    listBranches(worktree),
    readStacks(worktree),
    readStackIds(worktree),
  ]);
  const home = dirname(commonFolderOf(repo.gitFolder));
  const base = await baseName(home, refs, baseBranch);
  const history = new History(repo, baseTipsOf(repo, refs, base), dryRun);
  return { repo, history, refs, stacks, stackIds, baseBranch: localName(refs, base) };
}

/** The commit of a local branch, or else of a remote's such as `origin/topic`. */
export function tipOf({ refs }: Clone, branch: string): string | undefined {
  return (refs.get(`refs/heads/${branch}`) ?? refs.get(`refs/remotes/${branch}`))?.commit;
}

/** What a parent is known by. Only a local branch has a stack, and keeps its id through a rename. */
export function idOf({ stackIds }: Clone, { branch, worktree }: Parent): string {
  return branch === null ? `worktree ${worktree}` : (stackIds.get(branch) ?? `branch ${branch}`);
}

export function branchWithId({ stackIds }: Clone, id: string): string | undefined {
  return [...stackIds].find(([, each]) => each === id)?.[0];
}

function baseTipsOf(repo: Repository, refs: Map<string, Ref>, base: string): string[] {
  const tips = [...landingPlaces(refs, base, repo.setting(`branch.${base}.remote`)).keys()];
  if (tips.length > 0) return tips;
  throw new Blocked("there is no base branch. Name it in the `base_branch` setting.");
}
