// What a commit would take, and which commits have been made.
import { git, gitOutput, records } from "./git.ts";

const MOST_COMMITS = 100;
const STATUS = [
  "status",
  "--porcelain",
  "-z",
  "--untracked-files=all",
  "--no-renames",
  "--ignore-submodules",
];
const REFLOG = ["log", "--walk-reflogs", "--no-show-signature", "--date=raw", "--format=%H %gd %gs"];
const MAKES_COMMIT = /^(\w+) HEAD@\{.*?\} (?:commit|cherry-pick|revert|am|merge .*: Merge made)\b/;

export interface UncommittedFile {
  /** The path from the root of the checkout. */
  path: string;
  state: "untracked" | "unstaged" | "staged";
}

/** The uncommitted files that match these pathspecs in this folder. With none, those of its whole checkout. */
export async function uncommittedFiles(folder: string, pathspecs: string[] = []): Promise<UncommittedFile[]> {
  return records(await gitOutput(folder, [...STATUS, "--", ...pathspecs])).map((record) => ({
    path: record.slice(3),
    state: record.startsWith("?") ? "untracked" : record.startsWith(" ") ? "unstaged" : "staged",
  }));
}

/**
 * The commits that `tip` has and `base` lacks, newest first. With no `base`, those that have not been pushed.
 * None if either names no commit.
 */
export async function commitsSince(checkout: string, tip: string, base: string | null): Promise<string[]> {
  const range = base
    ? ["--end-of-options", tip, `^${base}`]
    : ["--not", "--remotes", "--not", "--end-of-options", tip];
  const { stdout } = await git(checkout, ["rev-list", `--max-count=${MOST_COMMITS}`, ...range, "--"]);
  return stdout.split("\n").filter(Boolean);
}

/** The latest entries of HEAD's reflog, newest first. None before the first commit. */
export async function reflogOf(checkout: string): Promise<string[]> {
  const { stdout } = await git(checkout, [...REFLOG, `--max-count=${MOST_COMMITS}`]);
  return stdout.split("\n").filter(Boolean);
}

/** The commit that an entry of `reflogOf` records the making of. Nothing if HEAD only moved. */
export function commitMadeIn(entry: string): string | undefined {
  return MAKES_COMMIT.exec(entry)?.[1];
}

/** git's aliases in this folder, by name. */
export async function gitAliases(folder: string): Promise<Map<string, string>> {
  const listed = await gitOutput(folder, ["config", "-z", "--get-regexp", "^alias\\."]).catch(() => "");
  const entries = records(listed).map((record) => /^alias\.(.*?)\n(.*)$/s.exec(record));
  return new Map(entries.map((entry) => [entry?.[1] ?? "", entry?.[2] ?? ""]));
}
