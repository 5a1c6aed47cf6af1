// From the names on the command line to the ids of what is to be changed. Nothing is changed on a guess.
import type { Records } from "../../../harness/records.ts";
import { requireConsent } from "../../consent.ts";
import { type Choice, itemChoice, rowOf, sessionChoice } from "../../names/choices.ts";
import { itemNamed } from "../../names/items.ts";
import { sessionNamed } from "../../names/recorded.ts";
import { alignColumns, type OutputOptions, printLines } from "../../views/output.ts";

export interface ChangeOptions extends OutputOptions {
  yes?: boolean;
}

interface Names {
  items: string[];
  sessions: string[];
}

/** Whatever was not named by its own id or key is shown first, and needs the user's yes. */
export async function confirmedIds(
  records: Records,
  verb: string,
  names: Names,
  { yes }: ChangeOptions,
): Promise<Names> {
  const ids: Names = { items: [], sessions: [] };
  const inferred: Choice[] = [];
  for (const name of names.items) {
    const { item, isExact } = await itemNamed(records, name);
    ids.items.push(item.id);
    if (!isExact) inferred.push(itemChoice(item));
  }
  for (const name of names.sessions) {
    const session = await sessionNamed(records, name, "judge");
    ids.sessions.push(session.id);
    if (!session.id.startsWith(name.trim().toLowerCase())) inferred.push(sessionChoice(session));
  }
  if (inferred.length > 0 && !yes) {
    printLines([`This would ${verb}:`, ...alignColumns(inferred.map(rowOf)).map((row) => `  ${row}`)], 2);
    await requireConsent();
  }
  return ids;
}
