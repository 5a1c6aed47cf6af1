import { readContent } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { branchFile, currentBranch, headCommit } from "../../system/git/head.ts";
import { isCheckout } from "../../system/paths.ts";

export interface PastCommit {
  summary: string;
  body: string;
  files: string[];
}

/** A worktree's commits, newest first. It gives the same list for as long as nothing has changed. */
export type HistorySource = () => Promise<readonly PastCommit[]>;

const MAX_COMMITS = 1000;
const LOG_TIMEOUT_MS = 10_000;
const NO_COMMITS: readonly PastCommit[] = [];

export function gitHistory(worktree: string): HistorySource {
  let latest: { head: string; commits: Promise<PastCommit[]> } | undefined;
  return async () => {
    if (!isCheckout(worktree)) return NO_COMMITS;
    const head = (await looseTipOf(worktree)) ?? (await headCommit(worktree));
    if (!head) return NO_COMMITS;
    if (latest?.head !== head) latest = { head, commits: readLog(worktree, head) };
    return latest.commits;
  };
}

/** The branch's commit if it has a file of its own, as most do, which spares every plan a start of git. */
async function looseTipOf(worktree: string): Promise<string | undefined> {
  const branch = await currentBranch(worktree);
  const ref = branch && readContent(branchFile(worktree, branch), 100);
  return /^([0-9a-f]{40,64})\n$/.exec(String(ref))?.[1];
}

async function readLog(worktree: string, head: string): Promise<PastCommit[]> {
  const options = ["--no-merges", "--no-renames", "--no-show-signature", "--name-only", "-z"];
  const format = "--format=%x00%x01%s%x00%b";
  const log = await output(worktree, ["log", `--max-count=${MAX_COMMITS}`, ...options, format, head, "--"]);
  return log
    .split("\0\x01")
    .slice(1)
    .map((entry) => {
      const [summary = "", body = "", ...files] = entry.split("\0");
      return { summary, body, files: files.map((file) => file.replace(/^\n/, "")).filter(Boolean) };
    });
}

async function output(worktree: string, args: string[]): Promise<string> {
  return (await git(worktree, args, { timeoutMs: LOG_TIMEOUT_MS }).catch(() => undefined))?.stdout ?? "";
}
