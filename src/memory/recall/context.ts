// What goes to an agent with a prompt: its thread, and then what supports it.
import type { Context, ContextItem } from "../../core/memory/context.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { RecallStore } from "../../store/recall-store.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Workspace } from "../../system/workspace.ts";
import { changedFiles, missingFiles } from "./freshness.ts";
import { noteLine, staleFlag } from "./note-line.ts";
import { notesBlock } from "./notes-block.ts";
import { queryOf } from "./query.ts";
import { chooseSupports, type Support } from "./supports.ts";

export interface ContextRequest {
  /** May be read-only. */
  database: Database;
  workspace: Workspace;
  prompt: string;
  budgetTokens: number;
  sessionId?: string;
  /** The pipeline that the session is a stage of. */
  rootId?: string;
  ownThread?: string;
  /** Threads that are not to be chosen. */
  passOver?: string[];
  /** True unless said otherwise. */
  withThread?: boolean;
  /** Of `${kind} ${ref} ${text}`. These are not sent again, and keep their places. */
  alreadyShown?: ReadonlySet<string>;
}

const SHOWN = "this session has been shown it";

export async function buildContext(request: ContextRequest): Promise<Context> {
  const { database, workspace, prompt, budgetTokens, sessionId, rootId } = request;
  if (budgetTokens <= 0) return { text: "", items: [], omitted: [] };
  const shown = [...(request.alreadyShown ?? [])];
  const wasShown = (kind: string, ref: string, text = ""): boolean =>
    shown.some((each) => each.startsWith(`${kind} ${ref} ${text}`));

  const { supports, omitted } = chooseSupports({
    store: new RecallStore(database),
    worktree: workspace.worktree,
    query: queryOf(prompt),
    source: "the prompt",
    ownSessions: [sessionId, rootId].filter((id) => id !== undefined),
    wasShown,
  });
  // Compared without its flag: the session's own edits are no reason to send a note again.
  const unseen = supports.filter(({ note }) => {
    const isOld = wasShown(note.kind, note.ref, noteLine(note));
    if (isOld) omitted.push({ kind: note.kind, ref: note.ref, why: SHOWN });
    return !isOld;
  });
  return withinBudget(await itemsOf(unseen, workspace), omitted, budgetTokens);
}

async function itemsOf(supports: Support[], { worktree }: Workspace): Promise<ContextItem[]> {
  const changed = await changedFiles(
    worktree,
    supports.map(({ note }) => note),
  );
  return supports.map(({ note, why }, index) => {
    const flag = staleFlag(missingFiles(worktree, note.files), changed[index] ?? []);
    return { kind: note.kind, ref: note.ref, text: `${noteLine(note)}${flag}`, why: `${why}${flag}` };
  });
}

function withinBudget(offered: ContextItem[], left: Context["omitted"], budgetTokens: number): Context {
  const items: ContextItem[] = [];
  const omitted: Context["omitted"] = [];
  const textOf = (some: ContextItem[]): string => notesBlock(some.map(({ text }) => text));
  for (const item of offered) {
    if (estimateTokens(textOf([...items, item])) <= budgetTokens) items.push(item);
    else omitted.push({ kind: item.kind, ref: item.ref, why: `it does not fit in ${budgetTokens} tokens` });
  }
  return { text: textOf(items), items, omitted: [...omitted, ...left] };
}
