// What has become of a branch's parents, as the master knows it: which have newer finished work, and which were dropped.
import { unique } from "../../core/text.ts";
import { type Intent, isCounted } from "../../intents/intent.ts";
import { EXPIRED } from "../../intents/unmerged-work.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { listBranches, type Ref } from "../../system/git/base-branch.ts";
import { gitOutput, records } from "../../system/git/git.ts";
import { readStackedBranches } from "../../system/git/stacked-branches.ts";
import { type Layer, topOf } from "../../system/git/stacks.ts";
import { parentsOf, whyNotStackable } from "./parents.ts";
import type { Parent } from "./request.ts";

const ENTRIES_SEARCHED = 50;

export interface Following {
  /** The finished or idle work on the parents' branches, whose uncommitted files are to be taken in anew. */
  add: Parent[];
  /** Whether the user has released a parent, reverted its work or deleted its branch. */
  isDropped(parent: Parent): boolean;
  /** Why no sync may be made: it would follow a parent to commits that nothing may be stacked on. */
  blockedBy: string | undefined;
}

/** One intent's work on one branch. */
interface Piece {
  intent: Intent;
  parent: Parent;
}

export async function followParents(
  master: MasterClient,
  worktree: string,
  branch: string | null,
): Promise<Following> {
  const stacks = await readStackedBranches(worktree);
  const direct = stacks.get(branch ?? "")?.parents ?? [];
  if (direct.length === 0) return { add: [], isDropped: () => false, blockedBy: undefined };
  const inherited = direct.flatMap((layer) => stacks.get(layer.branch ?? "")?.parents ?? []);
  const layers = [...inherited, ...direct].filter((layer) => layer.branch !== branch);

  const [intents, branches] = await Promise.all([
    master.request("status", { all: false }),
    listBranches(worktree),
  ]);
  const pieces = intents
    .filter(isCounted)
    .flatMap((intent) => parentsOf(intent).map((parent) => ({ intent, parent })));
  const piecesOf = ({ branch }: Parent): Piece[] =>
    pieces.filter(({ parent }) => branch !== null && parent.branch === branch);

  const dropped: Parent[] = [];
  const add: Parent[] = [];
  let blockedBy: string | undefined;
  for (const layer of new Map(layers.map((each) => [each.id, each])).values()) {
    const [onIt, tip] = [piecesOf(layer), tipOf(layer, branches)];
    if (onIt.length === 0 && (await wasDropped(master, layer, tip))) dropped.push(layer);
    if (!tip) continue;
    const unfit = onIt.filter(({ intent }) => whyNotStackable(intent));
    blockedBy ??= await whyNotFollowable(worktree, layer, tip, unfit);
    add.push(
      ...onIt.filter((piece) => !unfit.includes(piece)).map((piece) => takenAnew(piece, layer, unfit)),
    );
  }
  const isDropped = ({ branch, worktree }: Parent): boolean =>
    dropped.some((each) => each.branch === branch && (branch !== null || each.worktree === worktree));
  return { add, isDropped, blockedBy };
}

/** A piece with the files that it has since put back as committed, and without those that unfit work has written too. */
function takenAnew({ intent, parent }: Piece, layer: Layer, unfit: Piece[]): Parent {
  const files = unique([
    ...parent.files,
    ...layer.files.filter((file) => intent.changedFiles.includes(file)),
  ]);
  return {
    ...parent,
    files: files.filter((file) => !unfit.some((piece) => piece.parent.files.includes(file))),
  };
}

/** For a layer whose branch has no work that still counts. Work that has only waited too long was dropped by nobody. */
async function wasDropped(master: MasterClient, layer: Layer, tip: string | undefined): Promise<boolean> {
  const [intent] = layer.intent ? await master.request("status", { idPrefix: layer.intent, all: true }) : [];
  if (intent && (isCounted(intent) || intent.state === "merged")) return false;
  if (layer.branch !== null && !tip) return true;
  if (intent?.state !== "abandoned") return false;
  const entries = await master.request("log", { idPrefix: intent.id, limit: ENTRIES_SEARCHED });
  const ending = entries.findLast(({ event }) => event === "release" || event === "abandon");
  return ending !== undefined && ending.message !== EXPIRED.why;
}

/** Why a parent cannot be followed to `tip`, if its new commits hold some of the `unfit` work. */
async function whyNotFollowable(
  cwd: string,
  layer: Layer,
  tip: string,
  unfit: Piece[],
): Promise<string | undefined> {
  if (tip === layer.tip || unfit.length === 0) return undefined;
  const changedSince = async (commit: string): Promise<string[]> =>
    records(await gitOutput(cwd, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, tip]));
  const [committed, untaken] = await Promise.all([changedSince(layer.tip), changedSince(topOf(layer))]);
  const isNew = (file: string): boolean => committed.includes(file) && untaken.includes(file);
  const culprit = unfit.find(({ parent }) => parent.files.some(isNew));
  return culprit && `it is stacked on ${layer.branch}, where ${whyNotStackable(culprit.intent)}`;
}

function tipOf({ branch }: Parent, branches: Map<string, Ref>): string | undefined {
  return (branches.get(`refs/heads/${branch}`) ?? branches.get(`refs/remotes/${branch}`))?.commit;
}
