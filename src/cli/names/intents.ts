// The intents that a name leads to, as the master has them.

import { TetherError } from "../../core/errors.ts";
import { shellWord, shortId } from "../../core/text.ts";
import { type Records, withRecords } from "../../harness/records.ts";
import type { Intent } from "../../intents/intent.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { canBeName } from "../../session/user-messages.ts";
import type { Workspace } from "../../system/workspace.ts";
import { withMaster } from "../with-master.ts";
import { type Choice, intentChoice, onlyOne, type Preference, preferred } from "./choices.ts";
import { branchesOf, type findIdMeaning, findMeaning, type IdKind, linkOf, type Meaning } from "./meaning.ts";
import { describe } from "./recorded.ts";

/** Where names are looked up. */
export interface Sources {
  master: MasterClient;
  records: Records;
  /** The live and unmerged intents. */
  counted: Intent[];
}

export function withSources<T>(use: (sources: Sources, workspace: Workspace) => Promise<T>): Promise<T> {
  return withMaster(async (master, workspace) => {
    // The master comes first, so that one of another release is found before its database is touched.
    const counted = await master.request("status", { all: false });
    return withRecords(workspace.worktree, (records) => use({ master, records, counted }, workspace));
  });
}

/** What a name stands for, here or on the team. `kinds` are the ids that the command is about. */
export async function lookUp(
  { master, records, counted }: Sources,
  name: string,
  kinds: IdKind[],
  find: typeof findMeaning | typeof findIdMeaning = findMeaning,
): Promise<Meaning | undefined> {
  const among = (known: Intent[]) => find(records, name, { kinds, known });
  const meaning = await among(counted);
  if (meaning || !master.team || name === "") return meaning;
  // Only the team master has a teammate's ended intents.
  return among(await master.request("status", { idPrefix: name, all: true }));
}

export async function requireMeaning(
  sources: Sources,
  name: string,
  kinds: IdKind[] = ["intent"],
): Promise<Meaning> {
  const meaning = await lookUp(sources, name, kinds);
  if (!meaning) throw unknownName(name);
  return meaning;
}

/** The meaning's live and unmerged intents. Those that have ended count if there are no others, or with `all`. */
export async function intentsOf(
  { master, counted }: Sources,
  meaning: Meaning,
  all = false,
): Promise<Intent[]> {
  const { kind, id, intents } = meaning;
  const belongs = (intent: Intent): boolean =>
    intents.includes(intent.id) ||
    (kind === "session" && intent.session === id) ||
    (kind === "branch" && branchesOf(intent).includes(id));
  const current = counted.filter(belongs);
  if (current.length > 0 && (!all || kind === "intent")) return current;
  const idPrefix = kind === "intent" ? id : undefined;
  return (await master.request("status", { idPrefix, all: true })).filter(belongs);
}

/** The one intent that is meant. Of several, it is the only one that the command `applies` to. */
export async function intentOf(
  sources: Sources,
  meaning: Meaning,
  applies: Preference<Intent>[] = [],
): Promise<Intent> {
  const name = meaning.kind === "branch" ? meaning.id : shortId(meaning.id);
  const intent = await onlyOne(name, preferred(await intentsOf(sources, meaning), applies), choiceOf);
  if (intent) return intent;
  throw new TetherError(
    `${describe(meaning)} has no intent, as no plan was stated there. Run \`tether status\`.`,
  );
}

export function choiceOf(intent: Intent): Choice {
  return intentChoice(linkOf(intent));
}

/** What a hint calls an intent: its branch if no other live or unmerged intent is on that, or else its id. */
export function nameForIntent(id: string, counted: Intent[]): string {
  const [branch] = counted.filter((intent) => intent.id === id).flatMap(branchesOf);
  if (branch === undefined || !canBeName(branch)) return shortId(id);
  const isShared = counted.some((other) => other.id !== id && branchesOf(other).includes(branch));
  return isShared ? shortId(id) : shellWord(branch);
}

function unknownName(name: string): TetherError {
  return new TetherError(
    `"${name}" is no intent's, session's or thread's id, and no branch with an agent's work. Run \`tether status --all\` to list the work.`,
  );
}
