// Narrowing what a name covers to the one thing that a command acts on, or else having the user choose.
import { TetherError } from "../../core/errors.ts";
import { oneLine, shortId } from "../../core/text.ts";
import type { Item } from "../../memory/sqlite/item-store.ts";
import type { Thread } from "../../memory/threads/thread.ts";
import type { IntentLink } from "../../store/intent-links.ts";
import type { SessionRecord } from "../../store/record.ts";
import { isWrapped } from "../../system/nesting.ts";
import { tellUser } from "../../system/stdio.ts";
import { ask, canAsk } from "../consent.ts";
import { shownId } from "../views/mem-view.ts";
import { alignColumns } from "../views/output.ts";

const MOST_SHOWN = 10;
const TEXT_LENGTH = 60;
const ITEM_LENGTH = 100;
const REQUEST_LENGTH = 30;
const GIVE_AN_ID = "Give the id of one:";

/** A row in a list of choices. */
export interface Choice {
  id: string;
  /** What to type for it, if that is not the start of its id. */
  label?: string;
  details: string[];
}

export type Preference<T> = (candidate: T) => boolean;

/** The candidates that meet the first preference that any of them meets, or else all. */
export function preferred<T>(candidates: T[], preferences: Preference<T>[]): T[] {
  return preferences.map((each) => candidates.filter(each)).find(({ length }) => length > 0) ?? candidates;
}

/** The only candidate, if there is any. Of several, the user chooses. */
export async function onlyOne<T>(
  name: string,
  candidates: T[],
  describe: (candidate: T) => Choice,
): Promise<T | undefined> {
  return candidates.length > 1 ? choose(couldBeAny(name), candidates, describe) : candidates[0];
}

/** Has the user pick a candidate by its number. With nobody to ask, it throws their list and `advice`. */
export async function choose<T>(
  lead: string,
  candidates: T[],
  describe: (candidate: T) => Choice,
  advice = GIVE_AN_ID,
): Promise<T> {
  const choices = candidates.map(describe);
  if (!canAsk() || isWrapped()) throw new TetherError(listChoices(`${lead} ${advice}`, choices));
  tellUser(listChoices(lead, choices, true));
  const most = Math.min(candidates.length, MOST_SHOWN);
  const answer = await ask(`Which one? [1-${most}, or Enter for none] `);
  const chosen = /^\d+$/.test(answer) ? candidates.slice(0, most)[Number(answer) - 1] : undefined;
  if (chosen === undefined) throw new TetherError("none was chosen, so nothing was done.");
  return chosen;
}

export function ambiguous(name: string, choices: Choice[]): TetherError {
  return new TetherError(listChoices(`${couldBeAny(name)} ${GIVE_AN_ID}`, choices));
}

export function intentChoice({ id, state, branch, summary }: IntentLink): Choice {
  return { id, details: ["intent", state, branch ?? "-", oneLine(summary ?? "", TEXT_LENGTH)] };
}

export function sessionChoice({ id, state, agent, goal }: SessionRecord): Choice {
  return { id, details: ["session", state, agent, oneLine(goal, TEXT_LENGTH)] };
}

export function threadChoice({ id, state, branch, objective }: Thread): Choice {
  return { id, details: ["thread", state, branch ?? "-", oneLine(objective, TEXT_LENGTH)] };
}

export function itemChoice({ kind, id, title, text }: Item): Choice {
  const words =
    kind === "thread" ? title : kind === "summary" ? `${oneLine(title, REQUEST_LENGTH)}: ${text}` : text;
  return { id, label: shownId(kind, id), details: [kind, oneLine(words, ITEM_LENGTH)] };
}

export function rowOf({ id, label = shortId(id), details }: Choice): string[] {
  return [label, ...details];
}

function couldBeAny(name: string): string {
  return `"${name}" could be any of these.`;
}

function listChoices(lead: string, choices: Choice[], isNumbered = false): string {
  const rows = choices
    .slice(0, MOST_SHOWN)
    .map((choice, index) => [...(isNumbered ? [`${index + 1}`] : []), ...rowOf(choice)]);
  const more = choices.length > MOST_SHOWN ? [`and ${choices.length - MOST_SHOWN} more`] : [];
  return [lead, ...[...alignColumns(rows), ...more].map((row) => `  ${row}`)].join("\n");
}
