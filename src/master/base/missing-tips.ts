// Where the base branch is ahead of a worktree whose work is headed for it.
import { join } from "node:path";
import { readContent } from "../../system/files.ts";
import { knownBaseName, landingPlaces, listBranches } from "../../system/git/base-branch.ts";
import { git, gitFailure, gitOutput, records } from "../../system/git/git.ts";
import { commonFolderOf, currentBranch, gitFolderOf } from "../../system/git/head.ts";

/** The customary names of branches that live beside the base, and do not follow it. */
const LONG_LIVED = [
  /^(?:releases?|stable|maint|maintenance|support|lts)(?:$|\/|[-_]v?\d)/,
  /^(?:develop|staging|production|gh-pages)$/,
  /^(?:v\d+|v?\d+(?:[.-](?:\d+|x))+)(?:[-_](?:stable|maintenance|release|lts))?$/,
];
const VERSION_TAG = /^refs\/tags\/(?:v\d|.*\d\.\d)/;
const MAX_REFLOG_BYTES = 1024 * 1024;

/** A tip of the base branch that has commits which `head` lacks. */
export interface MissingTip {
  /** `main`, or `origin/main` if only a remote is there. */
  branch: string;
  tip: string;
  head: string;
  /** The latest commit that both have. */
  fork: string;
}

/** None on a detached HEAD, which is where it is on purpose. */
export async function findMissingTips(
  worktree: string,
  home: string,
  configured: string | null,
): Promise<MissingTip[]> {
  const [refs, own] = await Promise.all([listBranches(worktree), currentBranch(worktree)]);
  const head = refs.get(`refs/heads/${own}`)?.commit;
  const base = knownBaseName(refs, configured) ?? (await currentBranch(home));
  if (!own || !head || !base) return [];
  const others = [...refs].filter(([ref, { commit }]) => commit !== head && isNamed(ref, base));
  if (others.length === 0) return [];

  const settings = await branchSettings(worktree);
  const missing: MissingTip[] = [];
  const places = landingPlaces(refs, base, settings.get(`${base}.remote`));
  for (const [tip, branch] of places) {
    const fork = await forkOf(worktree, head, tip);
    if (fork && fork !== tip) missing.push({ branch, tip, head, fork });
  }
  if (missing.length === 0 || own === base) return missing;
  const isElsewhere =
    isMadeForAnother(worktree, own, base, settings) ||
    (await isOnLongLivedLine(worktree, head, base, [...places.keys()]));
  return isElsewhere ? [] : missing;
}

/** Whether the branch is long-lived, was created from one that is, or tracks a remote branch other than the base. */
function isMadeForAnother(
  worktree: string,
  own: string,
  base: string,
  settings: Map<string, string>,
): boolean {
  const isBase = (name: string): boolean => name === base || name === withoutFirstPart(base);
  const upstream = settings.get(`${own}.merge`)?.replace(/^refs\/heads\//, "") ?? own;
  if (isBase(upstream)) return false;
  if (upstream !== own && settings.get(`${own}.remote`) !== ".") return true;
  const source = createdFrom(worktree, own);
  const sources =
    source === base || isBase(withoutFirstPart(source)) ? [] : [source, withoutFirstPart(source)];
  return [own, upstream, ...sources].some(isLongLived);
}

/** Whether HEAD has a long-lived branch's commits or a release that the base lacks. */
async function isOnLongLivedLine(
  worktree: string,
  head: string,
  base: string,
  tips: string[],
): Promise<boolean> {
  const walk = ["rev-list", "--first-parent", head, ...tips.map((tip) => `^${tip}`), "--"];
  const firstOwn = (await gitOutput(worktree, walk)).trim().split("\n").at(-1);
  if (!firstOwn) return false;
  const sharing = ["for-each-ref", "--format=%(refname)", `--contains=${firstOwn}`];
  const refs = await gitOutput(worktree, [...sharing, "refs/heads", "refs/remotes", "refs/tags"]);
  return refs
    .split("\n")
    .some((ref) => VERSION_TAG.test(ref) || (!isNamed(ref, base) && isLongLived(branchNameOf(ref) ?? "")));
}

/** Undefined if the two have no history in common. */
async function forkOf(worktree: string, head: string, tip: string): Promise<string | undefined> {
  const result = await git(worktree, ["merge-base", head, tip]);
  if (result.code !== 0 && result.code !== 1) throw gitFailure(result);
  return result.stdout.trim() || undefined;
}

/** The upstream settings, by keys such as `main.remote`. */
async function branchSettings(worktree: string): Promise<Map<string, string>> {
  const { stdout } = await git(worktree, ["config", "-z", "--get-regexp", "^branch\\..*\\.(remote|merge)$"]);
  return new Map(
    records(stdout).map((record) => {
      const [key = "", value = ""] = record.split("\n");
      return [key.slice("branch.".length), value];
    }),
  );
}

/** What the reflog says that a branch was started from. Empty if it does not say. */
function createdFrom(worktree: string, branch: string): string {
  const log = readContent(
    join(commonFolderOf(gitFolderOf(worktree)), "logs/refs/heads", branch),
    MAX_REFLOG_BYTES,
  );
  return /^.*\tbranch: Created from (?:refs\/\w+\/)?(.+)/.exec(String(log))?.[1] ?? "";
}

function isLongLived(name: string): boolean {
  return LONG_LIVED.some((pattern) => pattern.test(name));
}

function isNamed(ref: string, name: string): boolean {
  return branchNameOf(ref) === name || ref === `refs/remotes/${name}`;
}

function branchNameOf(ref: string): string | undefined {
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref)?.[1];
}

function withoutFirstPart(name: string): string {
  return name.slice(name.indexOf("/") + 1);
}
