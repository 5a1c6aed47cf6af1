// From an id or a branch on the command line to where git has that work.
import { TetherError } from "../../../core/errors.ts";
import { listSome, shortId } from "../../../core/text.ts";
import { asOther, type Intent, isCounted, labelOf } from "../../../intents/intent.ts";
import { isInThisClone, placesOf, type WorkPlace } from "../../../intents/work-places.ts";
import type { DiffRequest } from "../../../landing/diff/diff.ts";
import type { Source } from "../../../landing/diff/own-changes.ts";
import type { Entry } from "../../../landing/queue/entry.ts";
import type { QueueStore } from "../../../landing/queue/store.ts";
import { knownBaseName, listBranches, tipsOf } from "../../../system/git/base-branch.ts";
import { git } from "../../../system/git/git.ts";
import { currentBranch, headCommit } from "../../../system/git/head.ts";
import {
  type Checkout,
  type CloneNow,
  detachedWorktree,
  findNamedWork,
  unknownWork,
} from "../../named-work.ts";

type Found = Pick<DiffRequest, "source" | "landedIn" | "only">;

/** `isOver` if the intent has nothing unlanded, so that only landed changes can be its own. */
export type Subject = Found & { label: string } & (
    | { intent: Intent; isOver: boolean }
    | { intent?: undefined; isOver?: false }
  );

export async function findSubject(clone: CloneNow, queue: QueueStore, name?: string): Promise<Subject> {
  if (name === undefined) return subjectHere(clone);
  const { intent } = (await findNamedWork(clone, name)) ?? {};
  if (intent) return subjectOf(clone, queue, intent);
  const detached = detachedWorktree(clone, name);
  const source =
    (await sourceAt(clone, { worktree: "", branch: name })) ??
    (detached && (await sourceAt(clone, detached)));
  const found = source ? { source } : await asQueued(clone, queue.latestOf(name));
  if (!found) throw unknownWork(clone, name);
  return { ...found, label: name };
}

export function untraceable({ id, state, changedFiles }: Intent): TetherError {
  const fate =
    state === "merged"
      ? "has landed, and git no longer shows which commits were its own"
      : `is ${state}, and no branch or worktree shows its changes as its own`;
  return new TetherError(
    `${shortId(id)} ${fate}. It changed ${listSome(changedFiles, 5)}: look for those with \`git log -p\`.`,
  );
}

async function subjectHere({ here }: CloneNow): Promise<Subject> {
  const [branch, tip] = await Promise.all([currentBranch(here), headCommit(here)]);
  if (!tip)
    throw new TetherError(`${branch} has no commit yet, so there is nothing to compare with. Make one.`);
  return { label: branch ?? "this worktree", source: { branch, tip, worktree: here } };
}

async function subjectOf(clone: CloneNow, queue: QueueStore, intent: Intent): Promise<Subject> {
  const label = labelOf(intent);
  const [place = { ...asOther(intent), files: intent.changedFiles }, ...others] = placesOf(intent);
  if (others.length > 0) {
    const names = [place, ...others].map(({ worktree, branch }) => branch ?? worktree);
    throw new TetherError(
      `${label} has work in ${listSome(names, 5)}. Run \`tether diff\` in each worktree, or name its branch.`,
    );
  }
  const hasWritten = place.files.length > 0;
  const isOver = hasWritten && (intent.state === "merged" || intent.state === "closed");
  const queued = (): Promise<Found | undefined> => asQueued(clone, queue.lastLandedOf(intent.id));
  const source = await sourceAt(clone, place);
  const found: Found | undefined = (isOver || !source ? await queued() : undefined) ?? (source && { source });
  if (!found) throw missing(intent, place);
  const sharers = await sharersOf(clone, intent, place);
  // A branch's reflog leads only to the last work on it.
  const endedAt = intent.ended?.at ?? Number.POSITIVE_INFINITY;
  if (isOver && !found.landedIn && sharers.some(({ createdAt }) => createdAt > endedAt))
    throw untraceable(intent);
  const isOnBase = place.branch === knownBaseName(await listBranches(clone.here), clone.baseBranch);
  const isWhole = hasWritten && sharers.length === 0 && !isOnBase;
  return { ...found, label, intent, isOver, only: isWhole ? undefined : place.files };
}

function missing(intent: Intent, place: WorkPlace): TetherError {
  const label = labelOf(intent);
  if (place.files.length === 0) return new TetherError(`${label} has changed nothing.`);
  if (isInThisClone(place) || !isCounted(intent)) return untraceable(intent);
  return new TetherError(
    `${label} is in another clone, and its branch is not here. Once its owner has pushed that, run \`git fetch\`.`,
  );
}

/** A place as it is now: its branch, with the worktree that is on that, or else its detached worktree. */
async function sourceAt({ here, worktrees }: CloneNow, place: Checkout): Promise<Source | undefined> {
  const { branch } = place;
  const isTeammates = place.worktree !== "" && !isInThisClone(place);
  const checkout = worktrees.find((each) =>
    branch === null ? each.worktree === place.worktree : each.branch === branch,
  );
  if (checkout && !isTeammates) {
    const tip = await headCommit(checkout.worktree);
    return tip ? { ...checkout, tip } : undefined;
  }
  const refs = [...(await listBranches(here))].filter(
    ([ref]) => !isTeammates || ref.startsWith("refs/remotes/"),
  );
  const [tip] = branch === null ? [] : tipsOf(new Map(refs), branch);
  return tip ? { branch, tip, worktree: null, ...(isTeammates && { stackId: "" }) } : undefined;
}

/** A branch as the queue landed it, if git still has that commit. */
async function asQueued({ here }: CloneNow, entry: Entry | undefined): Promise<Found | undefined> {
  if (entry?.standing.state !== "landed") return undefined;
  const { branch, tip, standing, branchSettings } = entry;
  if ((await git(here, ["rev-list", "--no-walk", tip, standing.commit, "--"])).code !== 0) return undefined;
  const stackId = branchSettings.find(([key]) => /tetherstack$/i.test(key))?.[1].split(" ")[0];
  return { source: { branch, tip, worktree: null, stackId }, landedIn: standing.commit };
}

/** The other intents that have written in this place. */
async function sharersOf({ master }: CloneNow, { id }: Intent, place: Checkout): Promise<Intent[]> {
  const isThere = ({ worktree, branch }: Checkout): boolean =>
    place.branch === null ? worktree === place.worktree : branch === place.branch;
  return (await master.request("status", { all: true })).filter(
    (other) => other.id !== id && other.changedFiles.length > 0 && [other, ...placesOf(other)].some(isThere),
  );
}
