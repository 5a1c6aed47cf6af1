// The thread that leads the context, if one is this session's to take up.

import type { Database } from "../../store/sqlite.ts";
import { currentBranch } from "../../system/git/head.ts";
import { type Chooser, chooseThread } from "../threads/choose.ts";
import { threadNotes } from "../threads/notes.ts";
import type { Context, ContextItem } from "./context-items.ts";
import { missingFiles } from "./freshness.ts";
import { harmless } from "./notes-block.ts";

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
  const { thread, why, others } = chooseThread(database, {
    ...chooser,
    branch: await currentBranch(worktree),
  });
  const omitted = others.map(({ id, why }) => ({ kind: "thread" as const, ref: id, why }));
  if (!thread) return { omitted };
  const { id: ref, objective, files } = thread;
  const text = harmless(threadNotes(thread, { tokens, missingFiles: missingFiles(worktree, files) }));
  if (text) return { item: { kind: "thread", ref, text, why }, objective, omitted };
  return { objective, omitted: [{ kind: "thread", ref, why: "Not even its objective fits." }, ...omitted] };
}
