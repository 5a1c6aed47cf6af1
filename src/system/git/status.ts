import { join } from "node:path";
import { decodeName } from "../file-names.ts";
import { readContent } from "../files.ts";
import { gitOutput, records } from "./git.ts";
import { commonFolderOf, gitFolderOf } from "./head.ts";

export interface GitStatus {
  /** The commit that is checked out. Null before the first commit. */
  head: string | null;
  branch: string | null;
  stashes: number;
  /** Tracked files that differ from HEAD, staged or not. A rename is its two paths. */
  modified: string[];
  untracked: string[];
  /** By path: the blob of a staged version that is neither committed nor in the tree. */
  onlyStaged: Map<string, string>;
  /** A merge, rebase or the like has stopped on a conflict. */
  hasConflicts: boolean;
}

const STATUS = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--show-stash"];
const EVERY_FILE = ["--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
/** How many fields come before the path, by the record's first character. */
const FIELDS: Record<string, number> = { "1": 8, u: 10, "?": 1 };

/** The status of the whole worktree, or `only` of those files. */
export async function gitStatus(worktree: string, only: string[] = []): Promise<GitStatus> {
  const output = await gitOutput(worktree, ["--literal-pathspecs", ...STATUS, ...EVERY_FILE, "--", ...only], {
    encoding: "latin1",
  });
  const entries = records(output).map((record) => decodeName(record).split(" "));
  const header = (name: string): string | null => {
    const value = entries.find(([kind, key]) => kind === "#" && key === name)?.[2];
    return value === undefined || /^\((?:initial|detached)\)$/.test(value) ? null : value;
  };
  const paths = (kind: string): string[] =>
    entries.filter(([first]) => first === kind).map((fields) => fields.slice(FIELDS[kind]).join(" "));
  return {
    head: header("branch.oid"),
    branch: header("branch.head"),
    stashes: Number(header("stash") ?? countStashes(worktree)),
    modified: [...paths("1"), ...paths("u")],
    // A path that ends in a slash is another repository.
    untracked: paths("?").filter((path) => !path.endsWith("/")),
    onlyStaged: new Map(
      entries.flatMap((fields) =>
        fields[0] === "1" && /^[AMT][MDT]$/.test(fields[1] ?? "")
          ? [[fields.slice(8).join(" "), fields[7] ?? ""] as const]
          : [],
      ),
    ),
    hasConflicts: paths("u").length > 0,
  };
}

/** The length of the stash, for git before 2.35, whose status leaves it out. */
function countStashes(worktree: string): number {
  const log = readContent(
    join(commonFolderOf(gitFolderOf(worktree)), "logs/refs/stash"),
    Number.POSITIVE_INFINITY,
  );
  return Buffer.isBuffer(log) ? log.toString().split("\n").length - 1 : 0;
}

export function dirtyFiles({ modified, untracked }: GitStatus): string[] {
  return [...modified, ...untracked];
}
