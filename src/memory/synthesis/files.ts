// Which of the paths in a provider's answer are believed.
import { existsSync } from "node:fs";
import { isAbsolute, join, normalize, relative } from "node:path";
import { unique } from "../../core/text.ts";

const MOST_FILES = 8;
const LONGEST_PATH = 300;
const IMPLAUSIBLE = /^(?:\.\.?|\.git)(?:\/|$)|^~|[\p{Cc}*?"<>|:\\]/u;

/** Those of the provider's paths that lie in the worktree, and that exist or were named in the request. */
export function plausibleFiles(paths: string[], worktree: string, request: string): string[] {
  const inside = paths
    .map((path) => path.trim().replace(/(?:#[\w.$-]+|(?::\d+)+)$/, ""))
    .map((path) => normalize(isAbsolute(path) ? relative(worktree, path) : path))
    .filter((path) => path.length <= LONGEST_PATH && !IMPLAUSIBLE.test(path));
  const isNamed = (path: string): boolean => /^\S*[./]\S+$/.test(path) && request.includes(path);
  return unique(inside.filter((path) => isNamed(path) || existsSync(join(worktree, path)))).slice(
    0,
    MOST_FILES,
  );
}
