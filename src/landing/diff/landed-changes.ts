// The changes of work that the base branch has by now. They are read against that branch as it was before.
import { unique } from "../../core/text.ts";
import type { Clone } from "../git/clone.ts";
import { History } from "../git/history.ts";
import { type OwnChanges, readOwnChanges, type Source } from "./own-changes.ts";

type LandedChanges = Pick<OwnChanges, "from" | "to" | "hasLanded">;

/** The work that was last committed on a branch with nothing of its own left, if that has landed. */
export async function readLandedChanges(clone: Clone, source: Source): Promise<LandedChanges | undefined> {
  if (source.branch === null || source.branch === clone.baseBranch) return undefined;
  const reflog = await readReflog(clone, `refs/heads/${source.branch}`);
  const tip = reflog.find(({ action }) => /^(?:commit|cherry-pick|revert|am)\b/.test(action))?.commit;
  if (!tip) return undefined;
  await clone.history.load([tip]);
  const committed = { ...source, tip, worktree: null };
  const { from, to, hasLanded } = clone.history.isInBase(tip)
    ? await readChangesBefore(clone, committed, tip)
    : await readOwnChanges(clone, committed);
  return hasLanded ? { from, to, hasLanded } : undefined;
}

/** The changes of a source that reached the base branch with the commit `landedIn`. */
export async function readChangesBefore(clone: Clone, source: Source, landedIn: string): Promise<OwnChanges> {
  const before = await baseTipsBefore(clone, landedIn);
  const then = before.length > 0 ? { ...clone, history: new History(clone.repo, before, true) } : clone;
  return { ...(await readOwnChanges(then, source)), hasLanded: true };
}

/** Where the base branch last was without this commit, here and on each remote. None if the reflogs have expired. */
async function baseTipsBefore(clone: Clone, commit: string): Promise<string[]> {
  const { repo, history, refs, baseBranch } = clone;
  const since = await repo.output(["rev-list", "--ancestry-path", ...history.baseTips, `^${commit}`]);
  const withIt = new Set([commit, ...since.split("\n")]);
  const places = [...refs].filter(
    ([ref, at]) =>
      ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "") === baseBranch &&
      history.baseTips.includes(at.commit),
  );
  const reflogs = await Promise.all(places.map(([ref]) => readReflog(clone, ref)));
  return unique(reflogs.flatMap((reflog) => reflog.find((each) => !withIt.has(each.commit))?.commit ?? []));
}

/** The latest entry is first. */
async function readReflog({ repo }: Clone, ref: string): Promise<{ commit: string; action: string }[]> {
  const { stdout } = await repo.run([
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--format=%H %gs",
    ref,
    "--",
  ]);
  return [...stdout.matchAll(/^(\w+) (.*)$/gm)].map(([, commit = "", action = ""]) => ({ commit, action }));
}
