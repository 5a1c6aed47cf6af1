// From the ids and branches on the command line to the worktrees to sync, and the work to stack them on.
import { TetherError } from "../../../core/errors.ts";
import { shellQuote, shortId } from "../../../core/text.ts";
import { asOther, type Intent, isCounted } from "../../../intents/intent.ts";
import { isInThisClone, placesOf } from "../../../intents/work-places.ts";
import { parentsOf, whyNotStackable } from "../../../landing/sync/parents.ts";
import type { Parent } from "../../../landing/sync/request.ts";
import { knownBaseName, listBranches } from "../../../system/git/base-branch.ts";
import { git, gitFailure, gitOutput } from "../../../system/git/git.ts";
import { currentBranch } from "../../../system/git/head.ts";
import { readStackedBranches, type StackedBranch } from "../../../system/git/stacked-branches.ts";
import { tellUser } from "../../../system/stdio.ts";
import {
  type Checkout,
  type CloneNow,
  findCheckout,
  findNamedWork,
  hasRef,
  unknownWork,
} from "../../named-work.ts";

const FETCH_TIMEOUT_MS = 120_000;

/** The worktrees of the named work, or with no name this one. Parents come before their children. */
export async function chooseWorktrees(clone: CloneNow, names: string[] | "all"): Promise<Checkout[]> {
  const { here } = clone;
  if (names.length === 0) return [{ worktree: here, branch: await currentBranch(here) }];
  const stacks = await readStackedBranches(here);
  if (names === "all") return parentsFirst(await withUnlandedWork(clone, stacks), stacks);
  const chosen: Checkout[] = [];
  for (const name of names) chosen.push(...(await worktreesNamed(clone, name)));
  return parentsFirst(chosen, stacks);
}

/** The named work as parents. Throws if nothing may be stacked on some of it. */
export async function findParents(clone: CloneNow, names: string[]): Promise<Parent[]> {
  const parents: Parent[] = [];
  for (const name of names) parents.push(...(await parentsNamed(clone, name)));
  return parents;
}

/** Those with an intent's work or a stack. Any other may be the user's own, such as that of a release branch. */
async function withUnlandedWork(
  { here, baseBranch, intents, worktrees }: CloneNow,
  stacks: Map<string, StackedBranch>,
): Promise<Checkout[]> {
  const base = knownBaseName(await listBranches(here), baseBranch) ?? worktrees[0]?.branch;
  const places = intents.flatMap(placesOf).filter(isInThisClone);
  const hasWork = ({ worktree, branch }: Checkout): boolean =>
    stacks.has(branch ?? "") ||
    places.some((place) => (branch === null ? place.worktree === worktree : place.branch === branch));
  return worktrees.filter((each) => each.branch !== base && hasWork(each));
}

function parentsFirst(worktrees: Checkout[], stacks: Map<string, StackedBranch>): Checkout[] {
  const [seen, ordered] = [new Set<Checkout>(), new Set<Checkout>()];
  const visit = (each: Checkout): void => {
    if (seen.has(each)) return;
    seen.add(each);
    const parents = stacks.get(each.branch ?? "")?.parents ?? [];
    for (const other of worktrees) if (parents.some(({ branch }) => branch === other.branch)) visit(other);
    ordered.add(each);
  };
  worktrees.forEach(visit);
  return [...ordered];
}

async function worktreesNamed(clone: CloneNow, name: string): Promise<Checkout[]> {
  const named = await findNamedWork(clone, name);
  if (!named) throw unknownWork(clone, name);
  const { intent } = named;
  if (!intent) return [checkoutOf(clone, { worktree: "", branch: name })];
  if (!isInThisClone(intent))
    throw new TetherError(
      `${shortId(intent.id)} is in another clone, and can only be synced there. To take its work in, use --with.`,
    );
  const places = placesOf(intent);
  return (places.length > 0 ? places : [asOther(intent)]).map((place) => checkoutOf(clone, place));
}

function checkoutOf(clone: CloneNow, { worktree, branch }: Checkout): Checkout {
  const found = findCheckout(clone, { worktree, branch });
  if (found) return found;
  throw new TetherError(
    branch === null
      ? `${worktree} no longer exists, so there is nothing to sync.`
      : `no worktree is on ${branch}. Check it out, as with \`git worktree add PATH ${shellQuote(branch)}\`, and sync again.`,
  );
}

async function parentsNamed(clone: CloneNow, name: string): Promise<Parent[]> {
  const named = await findNamedWork(clone, name);
  if (!named) return pushedWork(clone, name);
  const { intent } = named;
  if (!intent) return workOn(clone, name, undefined);
  const places = isCounted(intent) ? placesOf(intent) : [];
  if (places.length === 0)
    throw new TetherError(
      `${shortId(intent.id)} is ${intent.state}, and has no unlanded work. To stack on a branch anyway, give its name.`,
    );
  requireStackable(intent);
  const parents: Parent[] = [];
  for (const place of places) {
    const { branch } = place;
    if (!isInThisClone(place) && branch === null)
      throw new TetherError(`${shortId(intent.id)} is on no branch. Its owner has to make one, and push it.`);
    if (branch === null) parents.push({ ...place, intent: intent.id });
    else
      parents.push(
        ...(isInThisClone(place) ? workOn(clone, branch, undefined) : await pushedWork(clone, branch)),
      );
  }
  return parents;
}

/** All the work on a local branch, or on a teammate's that is at `remote`. A branch's commits come in together. */
function workOn({ intents }: CloneNow, name: string, remote: string | undefined): Parent[] {
  const branch = remote ? `${remote}/${name}` : name;
  const parents = intents.flatMap((intent) => {
    const onIt = parentsOf(intent, remote).filter((parent) => parent.branch === branch);
    if (onIt.length > 0) requireStackable(intent);
    return onIt;
  });
  return parents.length > 0 ? parents : [{ intent: null, worktree: null, branch, files: [] }];
}

/** Fetches a branch, named as `topic` or as `origin/topic`, and returns the work on it. */
async function pushedWork(clone: CloneNow, given: string): Promise<Parent[]> {
  const { here } = clone;
  const remotes = (await gitOutput(here, ["remote"])).split("\n").filter(Boolean);
  const named = remotes.find((each) => given.startsWith(`${each}/`));
  const remote = named ?? (remotes.includes("origin") ? "origin" : remotes[0]);
  const name = named ? given.slice(named.length + 1) : given;
  const isValid = (await git(here, ["check-ref-format", `refs/heads/${name}`])).code === 0;
  if (!remote || !isValid) throw unknownWork(clone, given);

  const ref = `refs/remotes/${remote}/${name}`;
  const fetch = ["fetch", "--quiet", "--no-tags", "--", remote, `+refs/heads/${name}:${ref}`];
  const fetched = await git(here, fetch, { timeoutMs: FETCH_TIMEOUT_MS });
  if (fetched.stderr.includes("couldn't find remote ref"))
    throw new TetherError(
      `"${given}" is no intent's id, and no branch here or on ${remote}. If it is a teammate's, they have to push it.`,
    );
  if (fetched.code !== 0) {
    const cause = /^fatal: (.*)/m.exec(fetched.stderr)?.[1] ?? gitFailure(fetched).message;
    const failure = `${name} cannot be fetched from ${remote} (${cause})`;
    if (!(await hasRef(clone, ref)))
      throw new TetherError(`${failure}. Get \`git fetch\` to work, and sync again.`);
    tellUser(`${failure}, so it is taken as it was last fetched.`);
  }
  return workOn(clone, name, remote);
}

function requireStackable(intent: Intent): void {
  const reason = whyNotStackable(intent);
  if (reason) throw new TetherError(`nothing was changed, as ${reason}`);
}
