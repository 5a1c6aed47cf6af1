// The names that Tab offers. Finding them starts no master, and makes no database.
import { existsSync } from "node:fs";
import { oneLine, shortId, unique } from "../../core/text.ts";
import { type Records, withRecords } from "../../harness/records.ts";
import { listOwnWorktrees } from "../../landing/worktrees/records.ts";
import { ThreadStore } from "../../memory/sqlite/thread-store.ts";
import { countedLinks } from "../../store/intent-links.ts";
import { databasePath, findWorkspace } from "../../system/workspace.ts";
import { intentChoice, sessionChoice, threadChoice } from "../names/choices.ts";
import type { Names } from "./answer.ts";

/** A branch's name may hold characters that a shell would act on, and bash inserts a word as it is. */
const PLAIN_WORD = /^[\p{L}\p{N}_][\p{L}\p{N}_@%+,./-]*$/u;

/** `typed` is the word under the cursor. Outside a clone there are no names. */
export function namesHere(typed: string): Names {
  return { worktrees: () => worktreeNames().catch(() => []), work: () => workNames(typed).catch(() => []) };
}

async function worktreeNames(): Promise<string[]> {
  return (await listOwnWorktrees(await findWorkspace())).map(({ branch, name }) => branch ?? name);
}

/** The branches of unfinished work, or its ids if no branch starts so. */
async function workNames(typed: string): Promise<string[]> {
  const workspace = await findWorkspace();
  if (!existsSync(databasePath(workspace))) return [];
  return withRecords(workspace.worktree, async (records) => {
    const used = countedLinks(records.database).flatMap(({ branch }) => branch ?? []);
    const branches = unique([...used, ...(await worktreeNames())]).filter(
      (branch) => branch.startsWith(typed) && PLAIN_WORD.test(branch),
    );
    return branches.length > 0 ? branches : idsOf(records).filter((line) => line.startsWith(typed));
  });
}

function idsOf({ database, sessions }: Records): string[] {
  const choices = [
    ...sessions.unfinished().map(sessionChoice),
    ...countedLinks(database).map(intentChoice),
    ...new ThreadStore(database).list({ states: ["active"] }).map(threadChoice),
  ];
  const lines = new Map(
    choices.map(({ id, details }) => [id, `${shortId(id)}\t${oneLine(details.join(" "))}`]),
  );
  return [...lines.values()];
}
