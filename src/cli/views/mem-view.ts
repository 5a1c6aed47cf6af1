// What is remembered, as people read it.

import { listSome, oneLine, printable, shortId, truncate } from "../../core/text.ts";
import type { MemorySearchResult } from "../../memory/control/browse.ts";
import type { NamedItem } from "../../memory/control/forget.ts";
import type { Provenance } from "../../memory/control/provenance.ts";
import { describeTrace, type StoredEvent } from "../../memory/episodes/event.ts";
import { hitLine } from "../../memory/hit-line.ts";
import type { Item } from "../../memory/sqlite/item-store.ts";
import type { Memory } from "../../memory/synthesis/memory.ts";
import { alignColumns, labelled, linesOf } from "./output.ts";

const LINE_LENGTH = 100;
const MOST_TRACE_LINES = 6;

/** An item, or an intent's plans. */
type Named = NamedItem | { kind: "plan"; id: string };

export interface ForgettingView {
  forgotten: NamedItem[];
  /** The intents whose plans were blanked. */
  plans: string[];
  remaining: Named[];
}

export function nameOf({ kind, id }: Named): string {
  return `${kind} ${shownId(kind, id)}`;
}

/** An item's id as a user sees it: shortened, or a pin's whole key. */
export function shownId(kind: string, id: string): string {
  return kind === "pin" ? id : shortId(id);
}

export function tabulateItems(items: Item[]): string[] {
  const rows = items.map(({ kind, id, title, text, updatedAt }) => [
    shownId(kind, id),
    kind,
    dayOf(updatedAt),
    kind === "thread"
      ? oneLine(`(${text}) ${title}`, LINE_LENGTH)
      : oneLine(
          kind === "pin" || text.startsWith(title.replace(/…$/, "")) ? text : `${title}: ${text}`,
          LINE_LENGTH,
        ),
  ]);
  return alignColumns([["ID", "KIND", "DATE", "TEXT"], ...rows]);
}

export function foundLine(hit: MemorySearchResult): string {
  if (hit.kind !== "thread") return hitLine(hit);
  return printable(
    `[${shortId(hit.id)} thread] ${[oneLine(hit.key, LINE_LENGTH), hit.text].filter(Boolean).join(": ")}`,
  );
}

export function describeItem(item: Provenance): string[] {
  const { memory } = item;
  const facts = [
    [item.kind, item.id],
    ...labelled("title", item.kind === "pin" ? [] : [oneLine(item.title, LINE_LENGTH)]),
    ...labelled(item.kind === "thread" ? "state" : "text", linesOf(item.text)),
    ...labelled("kind", memory ? [`${memory.kind}${memory.corrected ? ", corrected by you" : ""}`] : []),
    ...labelled("files", memory?.files ?? []),
    ...labelled("commit", memory?.commit ? [memory.commit] : []),
    ["updated", dayOf(item.updatedAt)],
    ...labelled("made of", item.observations.flatMap(describeRelated)),
    ...labelled("went into", item.memories.flatMap(describeRelated)),
    ...labelled(
      "traces",
      item.traces.flatMap(({ id, sessionId, body }) => {
        const [heading, detail] = describeTrace(body);
        const lines = linesOf(detail);
        const more = lines.length - MOST_TRACE_LINES;
        return [
          `${shortId(id)} in session ${shortId(sessionId)}, ${oneLine(heading, LINE_LENGTH)}`,
          ...lines.slice(0, MOST_TRACE_LINES).map((line) => `  ${truncate(line, 2 * LINE_LENGTH)}`),
          ...(more > 0 ? [`  … and ${more} more, which --json shows`] : []),
        ];
      }),
    ),
    ...labelled(
      "sessions",
      item.sessions.map(
        ({ id, agent, goal, createdAt }) =>
          `${shortId(id)} ${agent}, ${dayOf(createdAt)}: ${oneLine(goal, LINE_LENGTH)}`,
      ),
    ),
    ...labelled(
      "shown",
      item.shown.length === 0
        ? ["never"]
        : item.shown.map(
            ({ sessionId, at, effect, basis }) =>
              `in session ${shortId(sessionId ?? "?")}, ${dayOf(at)}: ${effect}${basis ? `, by ${basis}` : ""}`,
          ),
    ),
  ];
  return alignColumns(facts);
}

export function describeWholeTrace({ id, sessionId, at, body }: StoredEvent): string[] {
  const [heading, detail] = describeTrace(body);
  return alignColumns([
    ["trace", id],
    ["session", shortId(sessionId)],
    ["date", dayOf(at)],
    ...labelled("what", linesOf(heading)),
    ...labelled("text", detail ? linesOf(detail) : []),
  ]);
}

export function describeForgetting({ forgotten, plans, remaining }: ForgettingView): string[] {
  const gone = [...forgotten, ...plans.map((id): Named => ({ kind: "plan", id }))];
  return [
    `Forgot ${listSome(gone.map(nameOf), 20)}.`,
    ...(remaining.length > 0 ? ["These remain, and may hold some of the same words:"] : []),
    ...alignColumns(
      remaining.map(({ kind, id }) => [
        `  ${nameOf({ kind, id })}`,
        `tether mem forget ${kind === "session" || kind === "plan" ? `--${kind} ` : ""}${shortId(id)}`,
      ]),
    ),
  ];
}

function describeRelated({ id, title, text, traces }: Memory): string[] {
  return [
    `${shortId(id)} ${oneLine(title, LINE_LENGTH)} (traces ${listSome(traces.map(shortId), 5)})`,
    `  ${oneLine(text, LINE_LENGTH)}`,
  ];
}

function dayOf(time: number): string {
  // The Swedish locale gives the local date in the form of ISO 8601.
  return new Date(time).toLocaleDateString("sv");
}
