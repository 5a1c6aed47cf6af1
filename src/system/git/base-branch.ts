// Finding the base branch, on which work lands.
import { gitOutput } from "./git.ts";
import { currentBranch } from "./head.ts";

export const CUSTOMARY = ["main", "master"];

export interface Ref {
  commit: string;
  /** Where a symbolic ref points; empty for any other. */
  target: string;
}

/** Every branch, local and remote, by its full name. */
export async function listBranches(cwd: string): Promise<Map<string, Ref>> {
  const format = "--format=%(refname) %(objectname) %(symref)";
  const lines = (await gitOutput(cwd, ["for-each-ref", format, "refs/heads", "refs/remotes"])).split("\n");
  return new Map(
    lines.filter(Boolean).map((line) => {
      const [name = "", commit = "", target = ""] = line.split(" ");
      return [name, { commit, target }];
    }),
  );
}

/** The base branch's name. Where nothing gives one, it is the branch that the clone's own checkout is on, if any. */
export async function baseName(
  home: string,
  branches: Map<string, Ref>,
  configured: string | null,
): Promise<string> {
  return knownBaseName(branches, configured) ?? (await currentBranch(home)) ?? "";
}

/** A branch's name without its remote, if it is given as one such as `origin/main`. */
export function localName(branches: Map<string, Ref>, name: string): string {
  const isRemote = !branches.has(`refs/heads/${name}`) && branches.has(`refs/remotes/${name}`);
  return isRemote ? name.replace(/^.*?\//, "") : name;
}

/** The tips of the base branch, here and on each remote, as work may land on either first. */
export async function baseTips(
  home: string,
  branches: Map<string, Ref>,
  configured: string | null,
): Promise<string[]> {
  return tipsOf(branches, await baseName(home, branches, configured));
}

/** The tips of the first of these that exists: the `configured` branch, the remote's default, `main`, `master`. */
export function knownBaseTips(branches: Map<string, Ref>, configured: string | null): string[] | undefined {
  const name = knownBaseName(branches, configured);
  return name === undefined ? undefined : tipsOf(branches, name);
}

export function knownBaseName(branches: Map<string, Ref>, configured: string | null): string | undefined {
  const remoteHeads = ["refs/remotes/origin/HEAD", ...branches.keys()].filter((name) =>
    name.endsWith("/HEAD"),
  );
  const remoteDefaults = remoteHeads.map((name) => withoutRemote(branches.get(name)?.target ?? ""));
  const candidates = [configured, ...remoteDefaults, ...CUSTOMARY];
  return candidates.find((name) => name && tipsOf(branches, name).length > 0) ?? undefined;
}

/**
 * The commits that a branch is at, the local one first. `name` may also be one remote's branch, such as
 * `origin/main`.
 */
export function tipsOf(branches: Map<string, Ref>, name: string): string[] {
  const isIt = (ref: string): boolean =>
    ref === `refs/heads/${name}` || ref === `refs/remotes/${name}` || withoutRemote(ref) === name;
  return [...new Set([...branches].flatMap(([ref, { commit }]) => (isIt(ref) ? [commit] : [])))];
}

export function tipsOnRemotes(branches: Map<string, Ref>, name: string): string[] {
  return [...branches].flatMap(([ref, { commit }]) => (withoutRemote(ref) === name ? commit : []));
}

function withoutRemote(ref: string): string | undefined {
  return /^refs\/remotes\/[^/]+\/(.+)$/.exec(ref)?.[1];
}

/** By commit: the base branch here, and on the remotes that a sync follows. A colleague's fork is not one of those. */
export function landingPlaces(refs: Map<string, Ref>, base: string, remote = "origin"): Map<string, string> {
  const onRemotes = [remote, "origin", "upstream"].map((each) => `remotes/${each}/${base}`);
  const usual = [`heads/${base}`, `remotes/${base}`, ...onRemotes].map((name) => `refs/${name}`);
  const found = usual.filter((ref) => refs.has(ref));
  const places = new Map<string, string>();
  for (const ref of found.length > 0
    ? found
    : [...refs.keys()].filter((ref) => withoutRemote(ref) === base).slice(0, 1)) {
    const commit = refs.get(ref)?.commit;
    if (commit && !places.has(commit)) places.set(commit, ref.replace(/^refs\/\w+\//, ""));
  }
  return places;
}
