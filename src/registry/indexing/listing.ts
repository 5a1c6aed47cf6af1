// Which files a worktree has, as .gitignore sees it.

import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { containsPath } from "../../core/paths.ts";
import { nameSet } from "../../core/text.ts";
import { git, records } from "../../system/git/git.ts";
import { isCheckout } from "../../system/paths.ts";
import { ignoreRules, isExcluded, type PathRule } from "./path-patterns.ts";

/** Each path, with its blob id if git vouches that the file is unchanged. */
export type Listing = Map<string, string | undefined>;

export const NEVER_ENTERED = nameSet(".git .hg .svn .tether node_modules __pycache__ .venv");
/** The limit on a walk. Outside git the folder could be anything, such as a home folder. */
const MAX_FILES_WALKED = 200_000;

/** The files at these paths or below them. */
export async function listFiles(root: string, paths: string[]): Promise<Listing> {
  const listed = isCheckout(root) && (await listWithGit(root, paths));
  if (listed) return listed;
  const listing: Listing = new Map();
  await walk(root, ".", [], listing);
  return new Map([...listing].filter(([file]) => paths.some((path) => containsPath(path, file))));
}

async function listWithGit(root: string, paths: string[]): Promise<Listing | undefined> {
  const states = ["--stage", "--modified", "--deleted", "--others", "--exclude-standard"];
  const excluded = [...NEVER_ENTERED].map((name) => `--exclude=${name}`);
  const args = ["--literal-pathspecs", "ls-files", "-zv", ...states, ...excluded, "--", ...paths];
  const result = await git(root, args).catch(() => undefined);
  if (result?.code !== 0) return undefined;

  const listing: Listing = new Map();
  const deleted: string[] = [];
  for (const entry of records(result.stdout)) {
    if (entry.startsWith("?")) {
      if (!entry.endsWith("/")) listing.set(entry.slice(2), undefined);
      continue;
    }
    const tab = entry.indexOf("\t");
    const [state, mode, blob, stage] = entry.slice(0, tab).split(" ");
    const path = entry.slice(tab + 1);
    // A changed file is listed again after its first, cached, entry.
    if (state === "R") deleted.push(path);
    else listing.set(path, state === "H" && stage === "0" && mode?.startsWith("100") ? blob : undefined);
  }
  for (const path of deleted) listing.delete(path);
  return listing;
}

async function walk(root: string, folder: string, inherited: PathRule[], listing: Listing): Promise<void> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
  const hasRules = entries.some(({ name }) => name === ".gitignore");
  const rules = hasRules ? [...inherited, ...ignoreRules(root, posix.join(folder, ".gitignore"))] : inherited;
  for (const entry of entries) {
    if (listing.size >= MAX_FILES_WALKED) return;
    const path = posix.join(folder, entry.name);
    if (NEVER_ENTERED.has(entry.name) || isExcluded(rules, path, entry.isDirectory())) continue;
    if (entry.isDirectory()) await walk(root, path, rules, listing);
    else listing.set(path, undefined);
  }
}
