// What `status` was asked about: everything, one piece of work, or a path.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { TetherError } from "../../../core/errors.ts";
import { containsPath } from "../../../core/paths.ts";
import { unique } from "../../../core/text.ts";
import { claimTarget } from "../../../intents/claim.ts";
import { claimsOf, type Intent } from "../../../intents/intent.ts";
import { placesOf } from "../../../intents/work-places.ts";
import { listWorktrees } from "../../../system/git/worktree-list.ts";
import { pathWithin, realDestination } from "../../../system/paths.ts";
import { commonGitFolder, type Workspace } from "../../../system/workspace.ts";
import { lookUp, type Sources } from "../../names/intents.ts";
import type { Meaning } from "../../names/meaning.ts";

/** No branch or id looks like this. */
const SURELY_A_PATH = /^[./]|\/$/;
/** A folder such as `db` could also be the start of an id. */
const SHORT_HEX = /^[\da-f]{1,3}$/i;

/** A path within a worktree. The same path in any other worktree is the same place, unless it is the root. */
export interface Place {
  worktree: string;
  path: string;
}

export type Scope = { kind: "all" } | { kind: "work"; meaning: Meaning } | ({ kind: "path" } & Place);

export async function findScope(sources: Sources, name: string | undefined): Promise<Scope> {
  if (!name) return { kind: "all" };
  const exists = existsSync(name);
  const isPath = SURELY_A_PATH.test(name);
  const meaning =
    isPath || (exists && SHORT_HEX.test(name))
      ? undefined
      : await lookUp(sources, name, ["intent", "session"]);
  if (meaning) return { kind: "work", meaning };

  const place = placeOf(sources.records.workspace, name);
  // A file that is yet to be made, or that only another worktree has, is known by its claims.
  const isKnown = (found: Place): boolean =>
    isPath || exists || sources.counted.some((intent) => workAt(intent, found).length > 0);
  if (place && isKnown(place)) return { kind: "path", ...place };
  throw new TetherError(
    `"${name}" is no intent's, session's or thread's id, no branch with an agent's work, and no path in this clone. Run \`tether status --all\` to list the work.`,
  );
}

export function isAt(intent: Intent, place: Place): boolean {
  if (place.path !== ".") return workAt(intent, place).length > 0;
  return [intent, ...placesOf(intent)].some(({ worktree }) => worktree === place.worktree);
}

/** What an intent has claimed, asked for or changed at a path or under it. */
export function workAt(intent: Intent, { path }: Place): string[] {
  const claims = [...claimsOf(intent), ...(intent.request?.claims ?? [])].filter(
    (claim) =>
      claim.action !== "use" &&
      claim.path !== undefined &&
      (containsPath(path, claim.path) || containsPath(claim.path, path)),
  );
  const claimed = new Set(claims.map((claim) => claim.path));
  const changed = intent.changedFiles.filter((file) => containsPath(path, file) && !claimed.has(file));
  return unique([...claims.map(claimTarget), ...changed]);
}

function placeOf(workspace: Workspace, written: string): Place | undefined {
  const gitFolder = commonGitFolder(workspace);
  const roots = [workspace.worktree, ...(gitFolder ? listWorktrees(gitFolder).map(({ root }) => root) : [])];
  const destination = realDestination(resolve(written));
  // One worktree may lie inside another.
  const innermostFirst = roots.sort((one, other) => other.length - one.length);
  return innermostFirst.flatMap((worktree) => {
    const path = pathWithin(worktree, destination);
    return path === undefined ? [] : { worktree, path };
  })[0];
}
