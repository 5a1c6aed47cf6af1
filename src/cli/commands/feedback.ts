import { Argument, type Command } from "commander";
import { TetherError } from "../../core/errors.ts";
import { oneLine, shortId } from "../../core/text.ts";
import { type Records, withRecords } from "../../harness/records.ts";
import { describeForgotten, type Showing } from "../../memory/episodes/episode.ts";
import { type EpisodeWithNotes, episodesNamed, recentEpisodes } from "../../memory/episodes/feedback.ts";
import type { Effect } from "../../memory/recall/context-items.ts";
import { EpisodeStore } from "../../memory/sqlite/episode-store.ts";
import { refuseIfWrapped } from "../../system/nesting.ts";
import { addJsonCommand, parseCount } from "../declarations.ts";
import { findMeaning } from "../names/meaning.ts";
import { sessionNamed } from "../names/recorded.ts";
import { shownId } from "../views/mem-view.ts";
import { alignColumns, type OutputOptions, print } from "../views/output.ts";

const LINE_LENGTH = 70;

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "feedback",
    "see the notes that agents were shown, or say whether they helped",
    "feedback login hurt",
  )
    .argument("[work]", "a piece of work, an episode, a memory's id or a pin's key")
    .addArgument(new Argument("[effect]", "what came of showing it").choices(["helped", "hurt", "unknown"]))
    .option("-n, --limit <count>", "list at most this many episodes (default: 10)", parseCount)
    .action(feedback);
}

async function feedback(
  name: string | undefined,
  effect: Effect | undefined,
  options: OutputOptions & { limit?: number },
): Promise<void> {
  if (effect) refuseIfWrapped("tether feedback");
  await withRecords(process.cwd(), async (records) => {
    const { database, sessions } = records;
    sessions.noticeDeaths();
    const id = name === undefined ? undefined : await idFor(records, name, effect ? "judge" : "look");
    if (id !== undefined && effect) label(records, id, effect);
    const exposures =
      id === undefined ? recentEpisodes(database, options.limit ?? 10) : episodesNamed(database, id);
    print(options, exposures.map(jsonOf), () =>
      exposures.length > 0
        ? exposures.flatMap(linesOf)
        : ["No episodes yet. One begins with an agent's first prompt."],
    );
  });
}

/** The name of an episode, a session or a note as it is. Any other name of a piece of work stands for its session. */
async function idFor(records: Records, name: string, purpose: "look" | "judge"): Promise<string> {
  const meaning = await findMeaning(records, name, { kinds: [] });
  // A thread is also a note that agents are shown, and a pin's key may be a branch's name.
  const store = new EpisodeStore(records.database);
  const isNote =
    store.effectsOf("pin", name).length > 0 ||
    (meaning?.kind === "thread" && store.effectsOf("thread", meaning.id).length > 0);
  if (!meaning || meaning.kind === "session" || isNote) return name;
  return (await sessionNamed(records, name, purpose)).id;
}

function label({ database, sessions }: Records, id: string, effect: Effect): void {
  sessions.atomically(() => {
    const showings = episodesNamed(database, id).flatMap(({ shown }) => shown);
    if (showings.length === 0)
      throw new TetherError(
        `no notes were shown in ${id}, so there is nothing to label. Run \`tether feedback\` to see where some were.`,
      );
    new EpisodeStore(database).giveFeedback(showings, effect);
  });
}

function jsonOf({
  id,
  sessionId,
  threadId,
  prompt,
  startedAt,
  endedAt,
  outcome,
  reason,
  shown,
}: EpisodeWithNotes): object {
  return {
    id,
    session: sessionId,
    thread: threadId,
    prompt,
    started_at: new Date(startedAt).toISOString(),
    ended_at: endedAt === null ? null : new Date(endedAt).toISOString(),
    outcome,
    end_reason: reason,
    shown: shown.map(({ kind, ref, text, effect, basis }) => ({ kind, ref, text, effect, basis })),
  };
}

function linesOf({
  id,
  sessionId,
  threadId,
  prompt,
  outcome,
  reason,
  shown,
  forgotten,
}: EpisodeWithNotes): string[] {
  const notes = [...alignColumns(shown.map(rowOf)), ...(forgotten > 0 ? [describeForgotten(forgotten)] : [])];
  const links = `session ${shortId(sessionId)}${threadId ? `, thread ${shortId(threadId)}` : ""}`;
  return [
    `${shortId(id)}  ${outcome ? `${outcome} (${reason})` : "active"}  ${links}`,
    `  > ${oneLine(prompt, LINE_LENGTH)}`,
    ...(notes.length > 0 ? notes : ["no notes were shown"]).map((line) => `  ${line}`),
  ];
}

function rowOf({ kind, ref, text, effect, basis }: Showing): string[] {
  return [
    basis ? `${effect} (${basis})` : effect,
    `${kind} ${shownId(kind, ref)}`,
    oneLine(text, LINE_LENGTH),
  ];
}
