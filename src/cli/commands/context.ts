import { existsSync } from "node:fs";
import type { Command } from "commander";
import { estimateTokens } from "../../core/tokens.ts";
import { type Records, withRecords } from "../../harness/records.ts";
import { conversationOf } from "../../memory/episodes/conversation.ts";
import type { ContextRequest } from "../../memory/recall/context.ts";
import type { Context } from "../../memory/recall/context-items.ts";
import { EpisodeStore } from "../../memory/sqlite/episode-store.ts";
import type { SessionRecord } from "../../store/record.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import { tellUser } from "../../system/stdio.ts";
import { addJsonCommand } from "../declarations.ts";
import { sessionNamed } from "../names/recorded.ts";
import { shownId } from "../views/mem-view.ts";
import { alignColumns, linesOf, type OutputOptions, print } from "../views/output.ts";

const OMISSIONS_LISTED = 10;

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "context [prompt...]",
    "show the notes that would go with a prompt, and why",
    "context fix the login redirect",
  )
    .option("--session <work>", "as that session's next prompt (default: a new session's first)")
    .action(context);
}

/** Prints what would be sent to stdout, and the reasons to stderr. */
function context(words: string[], options: OutputOptions & { session?: string }): Promise<void> {
  return withRecords(process.cwd(), async (records) => {
    const { buildContext } = await import("../../memory/recall/context.ts");
    const { database } = records;
    const { workspace = records.workspace, ...asked } =
      options.session === undefined
        ? {}
        : requestOfSession(records, await sessionNamed(records, options.session, "look"));
    const budgetTokens = (await loadSettings(workspace)).contextTokens;
    const built = await buildContext({
      ...asked,
      database,
      workspace,
      prompt: words.join(" "),
      budgetTokens,
    });
    const tokens = estimateTokens(built.text);
    print(options, { ...built, tokens, budgetTokens }, () => linesOf(built.text));
    if (!options.json) tellUser([headline(tokens, budgetTokens), ...reasons(built)].join("\n"));
  });
}

function requestOfSession(
  { database, workspace }: Records,
  { id, rootId, worktree }: SessionRecord,
): Partial<ContextRequest> {
  const episodes = new EpisodeStore(database).ofSession(id);
  const ownThread = episodes.at(-1)?.threadId ?? undefined;
  return {
    workspace: existsSync(worktree) ? { ...workspace, worktree } : workspace,
    sessionId: id,
    rootId: rootId ?? undefined,
    ownThread,
    passOver: episodes.flatMap(({ threadId }) => (threadId && threadId !== ownThread ? [threadId] : [])),
    conversation: conversationOf(database, episodes),
  };
}

function headline(tokens: number, budgetTokens: number): string {
  if (budgetTokens === 0) return "nothing would be sent, as context_tokens is 0.";
  return tokens === 0
    ? "nothing would be sent."
    : `this would be sent: about ${tokens} tokens of ${budgetTokens}.`;
}

function reasons({ items, omitted }: Context): string[] {
  const rows = (label: string, entries: Context["omitted"]): string[][] =>
    entries.map(({ kind, ref, why }) => [`  ${label}`, kind, shownId(kind, ref), why]);
  const unlisted = omitted.length - OMISSIONS_LISTED;
  return [
    ...alignColumns([...rows("sent", items), ...rows("left out", omitted.slice(0, OMISSIONS_LISTED))]),
    ...(unlisted > 0 ? [`  ${unlisted} more were left out; --json lists them.`] : []),
  ];
}
