// Why a call may not take an entry of the stash.
import { listSome, printable, truncate } from "../../core/text.ts";
import type { PlacedEntry, Trespass } from "./rules.ts";

const MOST_ENTRIES = 3;

/** The words for an agent, or for the user of a plain command. */
export function describeTrespass(trespass: Trespass, entries: PlacedEntry[], isPlain: boolean): string {
  const { command, entry, because } = trespass;
  const cause = {
    "entry unknown": `and \`${command}\` names no fixed entry here, so it may take`,
    "nothing to stash": `and as there is nothing to stash just now, \`${command}\` may take`,
    named: `and \`${command}\` would take`,
  }[because ?? "named"];
  const own = entries.filter(({ standing }) => standing === "own");
  const yours =
    own.length > 0
      ? `Yours ${own.length > 1 ? "are" : "is"} ${listSome(own.map(describeEntry), MOST_ENTRIES)}: pop or drop that by name.`
      : "No entry is known to be yours.";
  const otherwise = isPlain
    ? "To take any other, run the command without `tether wrap`."
    : "Leave the others alone; if the user wants one taken, ask them to do it.";
  return `All worktrees share one stash, ${cause} ${describeEntry(entry)}, which is not known to be yours. ${yours} ${otherwise}`;
}

/** Its subject is quoted, as those may be another's words. */
function describeEntry({ position, subject }: PlacedEntry): string {
  return `stash@{${position}} (${JSON.stringify(truncate(printable(subject), 80))})`;
}
