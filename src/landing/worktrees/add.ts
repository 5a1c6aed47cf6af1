// Having git register a worktree, and giving it a record. This is the quick part, which needs the clone's lock.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, TetherError } from "../../core/errors.ts";
import { gitFolderOf, textAfter } from "../../system/git/head.ts";
import { type ListedWorktree, listWorktrees } from "../../system/git/worktree-list.ts";
import { amendWorktreeRecord, readWorktreeRecord } from "../../system/git/worktree-record.ts";
import { choosePort } from "./ports.ts";
import { gitUnhooked, type Site } from "./site.ts";

/** Git's own lock on the worktree has this reason until the record is written, so a kill leaves it known as ours. */
const BEING_MADE = "tether is making it for:";

/** Adds a worktree with no files yet, on the branch `name`, or detached at `commit` if there is no name. */
export async function addWorktree(
  site: Site,
  root: string,
  on: { name: string } | { name: null; commit: string },
): Promise<ListedWorktree> {
  const reason = `${BEING_MADE}${on.name ?? ""}`;
  const place = on.name === null ? ["--detach", root, on.commit] : [root, on.name];
  await gitUnhooked(site.worktree, [
    "worktree",
    "add",
    "--no-checkout",
    "--lock",
    "--reason",
    reason,
    ...place,
  ]).catch((error) => {
    throw new TetherError(`git cannot make a worktree at ${root}: ${gitsWords(error)}. ${adviceOn(error)}`);
  });
  const added = { root, gitFolder: gitFolderOf(root) };
  await finishAdding(site, added);
  return added;
}

/** Gives a record to each worktree whose maker was killed before it could. */
export async function finishKilledAdditions(site: Site): Promise<void> {
  for (const each of listWorktrees(site.commonFolder)) await finishAdding(site, each);
}

export function gitsWords(error: unknown): string {
  return messageOf(error).replace(/^(?:fatal|error): |\.$/g, "");
}

async function finishAdding({ commonFolder }: Site, { root, gitFolder }: ListedWorktree): Promise<void> {
  const lock = join(gitFolder, "locked");
  const name = textAfter(BEING_MADE, lock);
  if (name === undefined) return;
  if (!readWorktreeRecord(gitFolder))
    amendWorktreeRecord(gitFolder, { name: name || null, port: await choosePort(commonFolder, root) });
  rmSync(lock);
}

function adviceOn(error: unknown): string {
  return /could not create/.test(messageOf(error))
    ? "Set `worktree_dir` to a folder that you can write in."
    : "Mend that, and try again.";
}
