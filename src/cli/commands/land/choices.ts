// From the ids and branches on the command line to the work that is to land.
import { TetherError } from "../../../core/errors.ts";
import { shortId, unique, without } from "../../../core/text.ts";
import { asOther, type Intent, isCounted } from "../../../intents/intent.ts";
import { isInThisClone, placesOf } from "../../../intents/work-places.ts";
import { filesToCommit } from "../../../landing/queue/joining/commit.ts";
import type { Survey } from "../../../landing/queue/joining/survey.ts";
import type { Work } from "../../../landing/queue/joining/work.ts";
import { type CloneNow, findCheckout, findNamedWork, unknownWork } from "../../named-work.ts";

const CHANGED_SINCE_SHOWN = "it changed while you were asked. Land it again.";

/** Work that does not join the queue. `reason` is one line, with the next step. */
export interface LeftOut {
  name: string;
  reason: string;
}

export interface Choice {
  work: Work[];
  leftOut: LeftOut[];
  /** Whether any was left out for having changed since its user saw it. */
  hasUnseen?: boolean;
}

/** Everything that has finished. Work that is still under way, or that ended badly, is left out. */
export async function chooseAll(clone: CloneNow, survey: Survey): Promise<Choice> {
  const homeless = clone.intents.flatMap((intent) =>
    placesOf(intent)
      .filter(isInThisClone)
      .flatMap((place) => {
        const reason = whyHomeless(branchOf(clone, place), place.worktree, survey.baseBranch);
        return reason ? { name: shortId(intent.id), reason } : [];
      }),
  );
  const { work, leftOut } = await withParents(survey, survey.candidates(), []);
  return { work, leftOut: [...leftOut, ...homeless] };
}

/** The named work, with the finished parents that it is stacked on. Throws if any that is named cannot land. */
export async function chooseNamed(clone: CloneNow, survey: Survey, names: string[]): Promise<Choice> {
  const branches: string[] = [];
  for (const name of names) branches.push(...(await branchesNamed(clone, name, survey.baseBranch)));
  return withParents(survey, unique(branches), branches);
}

/** With no name: this worktree's branch, or on the base branch, whatever has been left in the queue. */
export async function chooseHere(clone: CloneNow, survey: Survey): Promise<Choice> {
  const branch = clone.worktrees.find(({ worktree }) => worktree === clone.here)?.branch ?? null;
  if (branch !== survey.baseBranch) {
    const reason = whyHomeless(branch, clone.here, survey.baseBranch);
    if (reason || branch === null) throw new TetherError(`nothing was changed, as ${reason}`);
    return withParents(survey, [branch], [branch]);
  }
  if (survey.queued.length > 0) return withParents(survey, survey.queued, []);
  throw new TetherError(
    `${branch} is the base branch, so there is nothing to land here. Name a branch, or add --all.`,
  );
}

/** A choice without what its user has not seen. Agents work on while the preview is being read. */
export function onlyAsShown({ work, leftOut }: Choice, shown: Work[]): Choice {
  const outline = ({ branch, tip, uncommitted }: Work): string =>
    JSON.stringify([branch, tip, filesToCommit(uncommitted)]);
  const seen = new Set(shown.map(outline));
  const unseen = work.filter((each) => !seen.has(outline(each)));
  return {
    work: without(work, unseen),
    leftOut: [...leftOut, ...unseen.map(({ branch }) => ({ name: branch, reason: CHANGED_SINCE_SHOWN }))],
    hasUnseen: unseen.length > 0,
  };
}

async function withParents(survey: Survey, branches: string[], named: string[]): Promise<Choice> {
  const choice: Choice = { work: [], leftOut: [] };
  const seen = new Set(branches);
  for (let wave = branches; wave.length > 0; ) {
    const findings = await Promise.all(wave.map((branch) => survey.examine(branch, named.includes(branch))));
    const parents: string[] = [];
    for (const { branch, work, objection } of findings) {
      if (work) {
        choice.work.push(work);
        parents.push(...survey.parentsOf(branch));
      } else if (named.includes(branch)) {
        const why = objection ? `cannot land: ${objection}` : `has nothing that ${survey.baseBranch} lacks.`;
        throw new TetherError(`nothing was changed, as ${branch} ${why}`);
      } else if (objection) choice.leftOut.push({ name: branch, reason: objection });
    }
    wave = unique(parents).filter((parent) => !seen.has(parent));
    for (const parent of wave) seen.add(parent);
  }
  return choice;
}

async function branchesNamed(clone: CloneNow, name: string, baseBranch: string): Promise<string[]> {
  const found = await findNamedWork(clone, name);
  if (!found) throw unknownWork(clone, name);
  if (found.branch === baseBranch)
    throw new TetherError(`${name} is the base branch. Name the work that is to land on it.`);
  return found.intent ? branchesOf(clone, found.intent, baseBranch) : [found.branch];
}

function branchesOf(clone: CloneNow, intent: Intent, baseBranch: string): string[] {
  const id = shortId(intent.id);
  if (!isInThisClone(intent))
    throw new TetherError(`${id} is in another clone, and can only be landed there.`);
  if (!isCounted(intent))
    throw new TetherError(
      `${id} is ${intent.state}, and has no work to land. To land a branch anyway, give its name.`,
    );
  const places = placesOf(intent);
  return (places.length > 0 ? places : [asOther(intent)]).map((place) => {
    const branch = branchOf(clone, place);
    const reason = whyHomeless(branch, place.worktree, baseBranch);
    if (reason || branch === null) throw new TetherError(`${id} cannot land, as ${reason}`);
    return branch;
  });
}

function branchOf(clone: CloneNow, place: Pick<Intent, "worktree" | "branch">): string | null {
  return place.branch ?? findCheckout(clone, place)?.branch ?? null;
}

/** Why work on this branch is on none that could land. */
function whyHomeless(branch: string | null, worktree: string, baseBranch: string): string | undefined {
  if (branch === null)
    return `HEAD is detached in ${worktree}. Make a branch there with \`git switch -c NAME\`.`;
  if (branch !== baseBranch) return undefined;
  return `its work is in the checkout of ${baseBranch} itself. Commit it there, or move it with \`git switch -c NAME\`.`;
}
