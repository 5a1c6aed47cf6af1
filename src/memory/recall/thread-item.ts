// The thread that leads the context, if one is this session's to take up.
import { join, resolve } from "node:path";
import type { Context, ContextItem } from "../../core/memory/context.ts";
import { threadNotes } from "../../core/memory/thread-notes.ts";
import type { Database } from "../../store/sqlite.ts";
import { readContent } from "../../system/files.ts";
import { currentBranch } from "../../system/git.ts";
import { type Chooser, chooseThread } from "../threads/choose.ts";
import { missingFiles } from "./freshness.ts";
import { harmless } from "./notes-block.ts";

/** Git's stand-in, where it keeps references in a table and not in files. */
const IN_A_TABLE = ".invalid";

export interface Lead {
  item?: ContextItem;
  objective?: string;
  omitted: Context["omitted"];
}

export async function threadItem(
  database: Database,
  chooser: Omit<Chooser, "branch">,
  tokens: number,
): Promise<Lead> {
  const { worktree } = chooser;
  const { thread, why, others } = chooseThread(database, { ...chooser, branch: await branchOf(worktree) });
  const omitted = others.map(({ id, why }) => ({ kind: "thread" as const, ref: id, why }));
  if (!thread) return { omitted };
  const { id: ref, objective, files } = thread;
  const text = harmless(threadNotes(thread, { tokens, missingFiles: missingFiles(worktree, files) }));
  if (text) return { item: { kind: "thread", ref, text, why }, objective, omitted };
  return { objective, omitted: [{ kind: "thread", ref, why: "Not even its objective fits." }, ...omitted] };
}

/** Read from git's files, as starting git would take longer than all the rest. */
async function branchOf(worktree: string): Promise<string | null> {
  const after = (label: string, file: string): string | undefined => {
    const content = readContent(file, 8192);
    const line = content instanceof Buffer ? content.toString().trimEnd() : "";
    return line.startsWith(label) ? line.slice(label.length) : undefined;
  };
  const gitFolder = resolve(worktree, after("gitdir: ", join(worktree, ".git")) ?? ".git");
  const branch = after("ref: refs/heads/", join(gitFolder, "HEAD")) ?? null;
  return branch === IN_A_TABLE ? currentBranch(worktree) : branch;
}
