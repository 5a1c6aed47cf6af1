// Narrowing what a name covers to the one thing that a command acts on, or else listing the choices.
import { TetherError } from "../../core/errors.ts";
import { oneLine, shortId } from "../../core/text.ts";
import type { Thread } from "../../memory/threads/thread.ts";
import type { IntentLink } from "../../store/intent-links.ts";
import type { SessionRecord } from "../../store/record.ts";
import { alignColumns } from "../views/output.ts";

const MOST_SHOWN = 10;
const TEXT_LENGTH = 60;

/** A row in a list of choices. */
export interface Choice {
  id: string;
  details: string[];
}

export type Preference<T> = (candidate: T) => boolean;

/** The candidates that meet the first preference that any of them meets, or else all. */
export function preferred<T>(candidates: T[], preferences: Preference<T>[]): T[] {
  return preferences.map((each) => candidates.filter(each)).find(({ length }) => length > 0) ?? candidates;
}

/** The only candidate, if there is any. Throws if there are several. */
export function onlyOne<T>(name: string, candidates: T[], describe: (candidate: T) => Choice): T | undefined {
  if (candidates.length > 1) throw ambiguous(name, candidates.map(describe));
  return candidates[0];
}

export function ambiguous(name: string, choices: Choice[]): TetherError {
  return askToChoose(`"${name}" could be any of these. Give the id of one:`, choices);
}

export function askToChoose(question: string, choices: Choice[]): TetherError {
  const rows = alignColumns(choices.slice(0, MOST_SHOWN).map(({ id, details }) => [shortId(id), ...details]));
  const more = choices.length > MOST_SHOWN ? [`and ${choices.length - MOST_SHOWN} more`] : [];
  return new TetherError([question, ...[...rows, ...more].map((row) => `  ${row}`)].join("\n"));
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
