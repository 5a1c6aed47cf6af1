// What goes to an agent with a prompt: its thread, and then what supports it.

import { estimateTokens } from "../../core/tokens.ts";
import type { Database } from "../../store/sqlite.ts";
import { type BranchRename, branchRenames } from "../../system/git/branch-renames.ts";
import { currentBranch } from "../../system/git/head.ts";
import type { Workspace } from "../../system/workspace.ts";
import { type Conversation, withoutOwnPart } from "../episodes/conversation.ts";
import { RecallStore } from "../sqlite/recall-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { chooseThread, type ThreadRequest } from "../threads/choose.ts";
import { threadNotes } from "../threads/notes.ts";
import type { Context, ContextItem } from "./context-items.ts";
import { changedFiles, missingFiles } from "./freshness.ts";
import { noteLine, staleFlag, withoutFlag } from "./note-line.ts";
import { harmless, notesBlock } from "./notes-block.ts";
import { endsOf, isPlain, queryOf } from "./query.ts";
import { chooseSupports, type SupportingNote } from "./supports.ts";

export interface ContextRequest {
  /** A connection, which may be read-only. */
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
  /** Whether a thread may lead the context. True by default. */
  withThread?: boolean;
  /** What the asking conversation holds already. */
  conversation?: Conversation;
  /** The clone's renamed branches, if they have been looked up. */
  renames?: BranchRename[];
  /** The items shown before, each as `${kind} ${ref} ${text}`. They are not sent again, and keep their places. */
  alreadyShown?: ReadonlySet<string>;
}

/**
 * The thread's share of the budget. It does not vary with the prompt, so that a thread that has not changed reads
 * the same.
 */
const THREAD_SHARE = 0.75;
/** A prompt with fewer words of its own, such as "continue", is about its thread. */
const LEAST_SUBJECT = 2;
/** The heading after a thread, without which notes would read as more of the thread's last list. */
const AFTER_THREAD = "Other notes:";
const PROMPT = "the prompt";
const OBJECTIVE = "the thread's objective";

interface LeadingThread {
  item?: ContextItem;
  objective?: string;
  omitted: Context["omitted"];
}

/** Chooses and words the notes for a prompt. It writes nothing. */
export async function buildContext(request: ContextRequest): Promise<Context> {
  const { database, workspace, prompt, budgetTokens, sessionId, rootId, ownThread, passOver } = request;
  if (budgetTokens <= 0) return { text: "", items: [], omitted: [] };
  const { worktree } = workspace;
  const { conversation, renames } = request;
  const shown = [...(request.alreadyShown ?? []), ...(conversation?.shown ?? [])];
  const threadTokens = Math.floor(THREAD_SHARE * (budgetTokens - estimateTokens(notesBlock([""]))));
  const leading: LeadingThread =
    request.withThread === false
      ? { omitted: [] }
      : await leadingThread(
          database,
          { prompt: endsOf(prompt), worktree, sessionId, ownThread, passOver, renames },
          { tokens: threadTokens, shown, conversation },
        );

  const asked = queryOf(prompt);
  const subject = [...asked].filter(([term]) => !isPlain(term));
  const objective = subject.length < LEAST_SUBJECT ? leading.objective : undefined;
  const { supports, omitted } = chooseSupports({
    store: new RecallStore(database),
    worktree,
    query: objective ? new Map([...queryOf(objective), ...subject]) : asked,
    queryText: endsOf(objective ?? prompt),
    source: !objective ? PROMPT : subject.length > 0 ? `${PROMPT} and ${OBJECTIVE}` : OBJECTIVE,
    replacedPrompt: objective ? asked : undefined,
    threadText: leading.item?.text ?? "",
    ownSessions: [sessionId, rootId, ...(conversation?.sessions ?? [])].filter((id) => id !== undefined),
    wasShown: (kind, ref) => shown.some((each) => each.startsWith(`${kind} ${ref} `)),
  });

  const left = [...leading.omitted];
  // Compared without its flag: the session's own edits are no reason to send a note again.
  const seen = new Set(shown.map(withoutFlag));
  const isNew = ({ kind, ref }: Pick<ContextItem, "kind" | "ref">, text: string): boolean => {
    const isOld = seen.has(withoutFlag(`${kind} ${ref} ${text}`));
    if (isOld) left.push({ kind, ref, why: "This session has been shown it." });
    return !isOld;
  };
  const thread = leading.item ? [leading.item] : [];
  const unseen = supports.filter(({ note }) => isNew(note, noteLine(note)));
  return withinBudget(
    [...thread, ...(await itemsOf(unseen, workspace))],
    [...left, ...omitted],
    budgetTokens,
  );
}

async function itemsOf(supports: SupportingNote[], { worktree }: Workspace): Promise<ContextItem[]> {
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
  const textOf = (some: ContextItem[]): string =>
    notesBlock(
      some.flatMap(({ text }, index) => (some[index - 1]?.kind === "thread" ? [AFTER_THREAD, text] : text)),
    );
  for (const item of offered) {
    if (estimateTokens(textOf([...items, item])) <= budgetTokens) items.push(item);
    else omitted.push({ kind: item.kind, ref: item.ref, why: `It does not fit in ${budgetTokens} tokens.` });
  }
  return { text: textOf(items), items, omitted: [...omitted, ...left] };
}

async function leadingThread(
  database: Database,
  request: Omit<ThreadRequest, "branch">,
  {
    tokens,
    shown,
    conversation,
  }: { tokens: number; shown: string[]; conversation: Conversation | undefined },
): Promise<LeadingThread> {
  const { worktree } = request;
  const { thread, why, others } = chooseThread(database, {
    ...request,
    branch: await currentBranch(worktree),
    renames: request.renames ?? (await renamesForThreads(database, worktree)),
  });
  const omitted = others.map(({ id, why }) => ({ kind: "thread" as const, ref: id, why }));
  if (!thread) return { omitted };
  const { id: ref, objective } = thread;
  const told = shown.filter((each) => each.startsWith(`thread ${ref} `));
  const known = told.length > 0 || conversation?.threads.includes(ref) ? told : undefined;
  const unheard = conversation ? withoutOwnPart(thread, conversation) : thread;
  const missing = missingFiles(worktree, unheard.files);
  const text = harmless(threadNotes(unheard, { tokens, missingFiles: missing, known }));
  if (text) return { item: { kind: "thread", ref, text, why }, objective, omitted };
  const whyNot = known ? "This conversation has all of it already." : "Not even its objective fits.";
  return { objective, omitted: [{ kind: "thread", ref, why: whyNot }, ...omitted] };
}

/** The renames that threads may have to follow. Git is not asked unless one is active on another branch. */
export async function renamesForThreads(database: Database, worktree: string): Promise<BranchRename[]> {
  const branch = await currentBranch(worktree);
  return new ThreadStore(database).hasActiveOnOtherThan(branch) ? branchRenames(worktree) : [];
}
