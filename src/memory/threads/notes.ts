// What an agent is told of a thread.
import { listSome } from "../../core/text.ts";
import { estimateTokens, withinTokens } from "../../core/tokens.ts";
import { tellingTerms } from "../episodes/prompts.ts";
import { openSteps } from "./steps.ts";
import { isSameText, lineOf } from "./text.ts";
import { type Thread, unresolvedFailures } from "./thread.ts";

/** The largest share of the budget that one line may take. */
const LINE_SHARE = 1 / 3;
const LEAST_LINE_TOKENS = 24;
const FILES_NAMED = 8;
const MOST_LESSONS = 2;
const LESSON_TOKENS = 70;
/** The fewest terms of a useful note. One with fewer, such as "Done.", says next to nothing. */
const FEWEST_TELLING_TERMS = 3;

interface Section {
  heading: string;
  /** The section's lines, the most useful first. */
  lines: string[];
  /** How many lines it takes in each round of sharing out the budget. */
  share: number;
  /** Its place in a round, where lower is served earlier. */
  rank: number;
}

interface NotesOptions {
  tokens: number;
  missingFiles?: string[] | undefined;
  /** What its reader has been told of it, if the reader knows it. Only the rest is then given, if there is any. */
  known?: string[] | undefined;
}

/** A thread as text of at most `tokens`. Empty if not even the objective fits. */
export function threadNotes(thread: Thread, { tokens, missingFiles = [], known }: NotesOptions): string {
  const lineTokens = Math.max(LEAST_LINE_TOKENS, Math.floor(tokens * LINE_SHARE));
  const title = known
    ? "Also noted about that work:"
    : `Earlier work here had this objective: ${shorten(thread.objective, lineTokens)}`;
  const told = new Set(known?.flatMap(listedLines));
  const sections = sectionsOf(thread, missingFiles).map((section) => ({
    ...section,
    lines: section.lines
      .map((line) => shorten(line, lineTokens))
      .filter((line) => !told.has(`${section.heading} ${line}`)),
    shown: 0,
  }));
  const render = (): string =>
    [
      title,
      ...sections.flatMap(({ heading, lines, shown }) => {
        const count = shown < lines.length ? ` (${shown} of ${lines.length})` : "";
        return shown === 0
          ? []
          : [`${heading}${count}:`, ...lines.slice(0, shown).map((line) => `- ${line}`)];
      }),
    ].join("\n");
  if (estimateTokens(title) > tokens) return "";

  let growing = sections.toSorted((a, b) => a.rank - b.rank);
  while (growing.length > 0) {
    growing = growing.filter((section) => {
      for (let taken = 0; taken < section.share; taken++) {
        if (section.shown === section.lines.length) return false;
        section.shown++;
        if (estimateTokens(render()) <= tokens) continue;
        section.shown--;
        return false;
      }
      return true;
    });
  }
  return known && sections.every(({ shown }) => shown === 0) ? "" : render();
}

/** The lines of a thread's text, each after its section's heading. */
function listedLines(text: string): string[] {
  let heading = "";
  return text.split("\n").flatMap((line) => {
    if (line.startsWith("- ")) return `${heading} ${line.slice(2)}`;
    heading = line.replace(/(?: \(\d+ of \d+\))?:$/, "");
    return [];
  });
}

/**
 * The latest decisions and failures of one session's work, for an agent that meets it without taking it up. The user's
 * count too, but not those of the thread's other sessions.
 */
export function threadLessons(thread: Thread, isAuthor: (session: string) => boolean): string[] {
  const latest = (label: string, entries: Thread["decisions"]): string[] =>
    entries
      .filter(({ sessionId }) => sessionId === null || isAuthor(sessionId))
      .slice(-MOST_LESSONS)
      .map(({ text }) => `${label}: ${shorten(text, LESSON_TOKENS)}`);
  if (thread.state === "dropped") return [];
  return [
    ...latest("Decided in their work", thread.decisions),
    ...latest("Failed in their work, and not known to be fixed", unresolvedFailures(thread)),
  ];
}

/** Cuts the middle out of a line, as a failure names its command first and its cause last. */
function shorten(line: string, tokens: number): string {
  if (estimateTokens(line) <= tokens) return line;
  const head = withinTokens(line, tokens / 2 - 2);
  const characters = [...line.slice(head.length)];
  let tail = characters.slice(-head.length * 2);
  while (estimateTokens(`${head} ${tail.join("")}`) > tokens && tail.length > 0) {
    tail = tail.slice(Math.ceil(tail.length / 10));
  }
  return `${head} ${tail.join("").trim()}`.trim();
}

function sectionsOf(thread: Thread, missingFiles: string[]): Section[] {
  const newestFirst = (entries: { text: string }[]): string[] => entries.map(({ text }) => text).reverse();
  const steps = openSteps(thread).map(({ text, required }) => (required ? text : `${text} (optional)`));
  const verified = thread.steps.filter(({ state }) => state === "verified").map(({ text }) => text);
  const named = (paths: string[]): string[] =>
    paths.length > 0 ? [lineOf(listSome(paths, FILES_NAMED))] : [];
  const present = thread.files.filter((path) => !missingFiles.includes(path));
  const requirements = thread.requirements.filter((text) => !steps.some((step) => isSameText(step, text)));
  return [
    { heading: "Requirements", lines: requirements, share: 2, rank: 2 },
    { heading: "Steps not yet verified, some of which may be done", lines: steps, share: 3, rank: 1 },
    { heading: "Steps that the user has verified", lines: verified, share: 1, rank: 7 },
    {
      heading: "Failures not known to be fixed",
      lines: newestFirst(unresolvedFailures(thread)),
      share: 1,
      rank: 0,
    },
    { heading: "Decisions, latest first", lines: newestFirst(thread.decisions), share: 1, rank: 4 },
    { heading: "The last words left on it", lines: lastWords(thread), share: 1, rank: 3 },
    { heading: "Files that it changed", lines: named(present), share: 1, rank: 6 },
    {
      heading: "Files that it changed, which are not here now",
      lines: named(missingFiles),
      share: 1,
      rank: 5,
    },
  ];
}

/**
 * The last notes left on a thread. An agent leaves one after every turn, which must bury neither the user's nor one
 * that said more.
 */
function lastWords({ checkpoints, handoffs }: Thread): string[] {
  const notes = [...checkpoints, ...handoffs].filter(({ text }) => text).sort((a, b) => a.at - b.at);
  const users = notes.findLast(({ sessionId }) => sessionId === null);
  const agents = notes.filter(({ sessionId }) => sessionId !== null);
  const last = agents.at(-1);
  const telling = agents.findLast(({ text }) => tellingTerms(text).length >= FEWEST_TELLING_TERMS);
  return [
    users && `From the user: ${users.text}`,
    telling && telling !== last ? `From an agent, earlier: ${telling.text}` : undefined,
    last && `From an agent: ${last.text}`,
  ].filter((line) => line !== undefined);
}
