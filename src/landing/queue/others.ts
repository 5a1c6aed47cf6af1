// The other side of a conflict or a failure: the work that reached the base branch after an entry's branch had left it.
import { listSome, oneLine } from "../../core/text.ts";
import { gitOutput } from "../../system/git/git.ts";
import { COMMIT_HOOKS, type Entry, type OtherWork, type Standing } from "./entry.ts";
import { plansOf } from "./messages.ts";
import type { Queue } from "./queue.ts";
import type { QueueStore } from "./store.ts";
import type { BaseBranch } from "./turn/base-branch.ts";

const MOST_OTHERS = 5;
const ENTRIES_SEARCHED = 200;
const LONGEST_PLAN = 600;

/** The landed work that the entry lacks: that which changed a suspect file, or else the latest. */
export async function findOthers(
  store: QueueStore,
  base: BaseBranch,
  entry: Entry,
  isSuspect: (file: string) => boolean,
  { onlySuspects = false } = {},
): Promise<OtherWork[]> {
  const lacking = new Set((await gitOutput(base.home, ["rev-list", ...rangeOf(entry)])).split("\n"));
  const landed = store
    .lastLanded(ENTRIES_SEARCHED)
    .flatMap(({ branch, intents, standing }) =>
      standing.state === "landed" && standing.files.length > 0 && lacking.has(standing.commit)
        ? { branch, intents, isSuspect: standing.files.some(isSuspect) }
        : [],
    );
  const suspects = landed.filter((each) => each.isSuspect);
  return (suspects.length > 0 || onlySuspects ? suspects : landed)
    .slice(0, MOST_OTHERS)
    .map(({ branch, intents }) => ({ branch, intents }));
}

/**
 * A line for each piece of work that a rejected entry met: its plan, or with none known, its commit's subject. Ask
 * before the entry's branch is synced.
 */
export async function describeOthers(queue: Queue, entry: Entry): Promise<string[]> {
  const { standing, terms } = entry;
  if (!("others" in standing) || isOwnFault(standing)) return [];
  const lines: string[] = [];
  for (const { branch, intents } of standing.others) {
    for (const { summary, steps } of await plansOf(queue.master, intents))
      lines.push(
        oneLine(
          `${branch}: ${summary}${steps.length > 0 ? ` (${listSome(steps, MOST_OTHERS)})` : ""}`,
          LONGEST_PLAN,
        ),
      );
  }
  if (lines.length > 0) return lines;
  const files = standing.state === "conflict" ? standing.files : [];
  const log = [
    "--literal-pathspecs",
    "log",
    "--no-merges",
    "--no-show-signature",
    `-${MOST_OTHERS}`,
    "--format=%h %s",
  ];
  const subjects = await gitOutput(queue.base(terms.baseBranch).home, [...log, ...rangeOf(entry), ...files]);
  return subjects
    .split("\n")
    .filter(Boolean)
    .map((line) => oneLine(line, LONGEST_PLAN));
}

/** A refused commit and markers that were left unresolved have no other side. */
function isOwnFault(standing: Extract<Standing, { others: unknown }>): boolean {
  return standing.state === "conflict" ? standing.isMarked : standing.gate === COMMIT_HOOKS;
}

function rangeOf({ tip, terms }: Entry): string[] {
  return [`refs/heads/${terms.baseBranch}`, `^${tip}`, "--"];
}
