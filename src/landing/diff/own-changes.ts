// The two trees between which a branch's own changes lie, committed or not.
import { unique } from "../../core/text.ts";
import { onDisk } from "../../system/file-names.ts";
import { operationIn } from "../../system/git/operations.ts";
import { type Layer, topOf } from "../../system/git/stacks.ts";
import { dirtyFiles, gitStatus } from "../../system/git/status.ts";
import { branchWithId, type Clone, idOf, tipOf } from "../git/clone.ts";
import { indexOf, writeTree } from "../git/trees.ts";
import { nameOf, withoutShared } from "../stacking/foundation.ts";
import { findLanding, type Landing, remainderOf } from "../stacking/landed.ts";
import { findAnyLanding } from "../stacking/landed-within.ts";
import { readOwnWork } from "../stacking/own-work.ts";
import { withoutUntrackedSecrets } from "../stacking/snapshot.ts";
import { joinRounds, type Span } from "./rounds.ts";

/** Where a piece of work is. */
export interface Source {
  /** A local branch, or a remote's such as `origin/topic`. Null on a detached HEAD. */
  branch: string | null;
  tip: string;
  /** The worktree whose uncommitted files count too. */
  worktree: string | null;
  /** The id of its stack, if the branch no longer has it. */
  stackId?: string;
}

export interface OwnChanges extends Span {
  /** The base branch has them all. Otherwise they are only those that it lacks. */
  hasLanded: boolean;
  /** The untracked secret files, which are left out. */
  secrets: string[];
  /** The merge or the like that is under way in the worktree. Its uncommitted files are then left out. */
  operation: string | null;
}

export async function readOwnChanges(clone: Clone, source: Source): Promise<OwnChanges> {
  const { repo, history } = clone;
  const self = { intent: null, worktree: source.worktree, branch: source.branch, files: [] };
  const id = source.stackId ?? idOf(clone, self);
  const { layers, ...work } = await readOwnWork(clone, nameOf(self), source.tip, clone.stacks.get(id)?.stack);
  const { snapshot, ...leftOut } = await readUncommitted(clone, source);
  const latest = { ...self, ...work, id, snapshot, takenAt: Number.POSITIVE_INFINITY };
  const rounds = [...layers.filter((layer) => layer.id === id), latest].filter(
    (round) => round === latest || topOf(round) !== round.foundation,
  );

  const parents = parentTips(clone, id, layers);
  await history.load(parents);
  const whole: Span[] = [];
  const unlanded: Span[] = [];
  for (const round of rounds) {
    const landing = await landingOf(clone, round);
    const to = history.treeOf(topOf(round));
    const startOf = async (landed?: Landing): Promise<string> =>
      (await withoutShared(clone, remainderOf(clone, round, landed), parents)).start;
    if (landing?.isWhole) whole.push({ from: await startOf(), to });
    else unlanded.push({ from: await startOf(landing), to });
  }
  const hasLanded = whole.length > 0 && unlanded.every(({ from, to }) => from === to);
  return { ...(await joinRounds(repo, hasLanded ? whole : unlanded)), hasLanded, ...leftOut };
}

/** After a rebase by hand, its first commits may be a later state of a parent, which has landed without the foundation. */
async function landingOf(clone: Clone, round: Layer): Promise<Landing | undefined> {
  const { history } = clone;
  const landing = await findAnyLanding(clone, round, history.baseTips);
  if (landing || (await history.reaches([round.tip], round.foundation))) return landing;
  return findLanding(clone, { ...round, foundation: round.base }, history.baseTips);
}

/** Where the parents are now, as the user may have merged or rebased by hand. One that has taken this work in is no guide. */
function parentTips(clone: Clone, id: string, layers: Layer[]): string[] {
  const hasTakenIt = (parent: Layer): boolean =>
    clone.stacks.get(parent.id)?.stack.layers.some((layer) => layer.id === id) ?? false;
  return unique(
    layers
      .filter((layer) => layer.id !== id && !hasTakenIt(layer))
      .flatMap((layer) => tipOf(clone, branchWithId(clone, layer.id) ?? layer.branch ?? "") ?? []),
  );
}

async function readUncommitted(
  { repo, history }: Clone,
  { worktree, tip }: Source,
): Promise<Pick<OwnChanges, "secrets" | "operation"> & { snapshot: string | null }> {
  const operation = (worktree && operationIn(worktree)?.name) || null;
  if (!worktree || operation) return { snapshot: null, secrets: [], operation };
  const dirty = dirtyFiles(await gitStatus(worktree));
  const files = await withoutUntrackedSecrets(worktree, dirty);
  const secrets = dirty.filter((file) => !files.includes(file));
  if (files.length === 0) return { snapshot: null, secrets, operation };

  const index = await indexOf(repo, tip);
  // As bytes, or a name that is not UTF-8 would be passed over.
  const input = Buffer.concat(files.map((file) => Buffer.from(onDisk(`${file}\0`))));
  const stage = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
  await repo.output(stage, { env: { GIT_INDEX_FILE: index }, input }, worktree);
  const tree = await writeTree(repo, index);
  const snapshot = await history.commit({ tree, parents: [tip], message: "-", isAside: true });
  return { snapshot, secrets, operation };
}
