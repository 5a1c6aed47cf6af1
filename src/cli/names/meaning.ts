// What a name on the command line stands for: a branch, or the start of an intent's, a session's or a thread's id.
import { TetherError } from "../../core/errors.ts";
import { unique } from "../../core/text.ts";
import type { Records } from "../../harness/records.ts";
import type { Intent } from "../../intents/intent.ts";
import { placesOf } from "../../intents/work-places.ts";
import { ThreadStore } from "../../memory/sqlite/thread-store.ts";
import type { Thread } from "../../memory/threads/thread.ts";
import { type IntentLink, linksOnBranch, linksStartingWith } from "../../store/intent-links.ts";
import { isUnfinished, type SessionRecord } from "../../store/record.ts";
import { holdersOfBranches, type ListedWorktree, listWorktrees } from "../../system/git/worktree-list.ts";
import { nameOfReadyWorktree } from "../../system/git/worktree-record.ts";
import { commonGitFolder } from "../../system/workspace.ts";
import { ambiguous, type Choice, intentChoice, sessionChoice, threadChoice } from "./choices.ts";

/** The shortest start of an id that counts where another kind of name is expected, or a branch has that name. */
const SHORTEST_FOREIGN_ID = 4;

export type IdKind = "intent" | "session" | "thread";

/** One thing that a name stands for, and the ids of the intents and sessions that belong to it. */
export interface Meaning extends Choice {
  kind: IdKind | "branch";
  intents: string[];
  sessions: string[];
  worktree: string | null;
}

export interface Expectation {
  /** The kinds of id that the command is about, of which any unique start will do. */
  kinds: IdKind[];
  /** Intents from the master. The clone's records lack a teammate's. */
  known?: Intent[];
}

/** What the name stands for, if anything. Throws, with the choices, if it could be several things. */
export async function findMeaning(
  records: Records,
  name: string,
  expected: Expectation,
): Promise<Meaning | undefined> {
  const branch = await branchMeaning(records, name, expected.known ?? []);
  if (branch && name.length < SHORTEST_FOREIGN_ID) return branch;
  const byId = findIdMeaning(records, name, expected);
  if (!branch || !byId) return branch ?? byId;
  throw new TetherError(
    `"${name}" is a branch, and also starts the id of the ${byId.kind} ${byId.id}. Give more of that id, or an id of the branch's work from \`tether status --all\`.`,
  );
}

/** The same, for a name that is not to be taken as a branch. */
export function findIdMeaning(
  { database, sessions }: Records,
  name: string,
  { kinds, known = [] }: Expectation,
): Meaning | undefined {
  const prefix = name.trim().toLowerCase();
  if (prefix === "") return undefined;
  const counts = (kind: IdKind): boolean => kinds.includes(kind) || prefix.length >= SHORTEST_FOREIGN_ID;
  const listed = known.filter(({ id }) => id.startsWith(prefix)).map(linkOf);
  const ofIntent = (link: IntentLink): Meaning =>
    intentMeaning({ ...link, session: sessionOf(sessions, link) });
  const meanings = [
    ...(counts("intent") ? [...listed, ...linksStartingWith(database, prefix)].map(ofIntent) : []),
    ...(counts("session") ? sessions.startingWith(prefix).map(sessionMeaning) : []),
    ...(counts("thread") ? new ThreadStore(database).startingWith(prefix).map(threadMeaning) : []),
  ];
  // A run and its intent have one id, and the master lists intents that the records have too.
  const distinct = meanings.filter(({ id }, index) => meanings.findIndex((each) => each.id === id) === index);
  if (distinct.length > 1) throw ambiguous(name, distinct);
  return distinct[0];
}

export function branchesOf(intent: Intent): string[] {
  return unique([intent, ...placesOf(intent)].flatMap(({ branch }) => branch ?? []));
}

/** A branch on which some work was done. It may have been deleted since. */
async function branchMeaning(
  { database, sessions, workspace }: Records,
  branch: string,
  known: Intent[],
): Promise<Meaning | undefined> {
  const gitFolder = commonGitFolder(workspace);
  const holder = gitFolder ? await worktreeCalled(gitFolder, branch) : undefined;
  // The main checkout goes from branch to branch, so a session that has ended there may have been on another.
  const inWorktree = (holder ? sessions.inWorktree(holder.root) : []).filter(
    (session) => isUnfinished(session) || holder?.gitFolder !== gitFolder,
  );
  const listed = known.filter((intent) => branchesOf(intent).includes(branch)).map(linkOf);
  const links = [...listed, ...linksOnBranch(database, branch)];
  const hasThread = (): boolean => new ThreadStore(database).onBranch(branch).length > 0;
  if (links.length + inWorktree.length === 0 && !hasThread()) return undefined;
  return {
    kind: "branch",
    id: branch,
    details: [],
    intents: unique(links.map(({ id }) => id)),
    sessions: unique([...links.map((link) => sessionOf(sessions, link)), ...inWorktree.map(({ id }) => id)]),
    worktree: holder?.root ?? null,
  };
}

/** The worktree that is on a branch, or else the ready one of that name, as a replay's is on none. */
export async function worktreeCalled(gitFolder: string, name: string): Promise<ListedWorktree | undefined> {
  const worktrees = listWorktrees(gitFolder);
  const holder = (await holdersOfBranches(worktrees)).get(name);
  return holder ?? worktrees.find(({ root }) => nameOfReadyWorktree(root) === name);
}

export function linkOf({ id, session, state, plan, request, branch, worktree }: Intent): IntentLink {
  return { id, session, state, summary: (request?.plan ?? plan).summary, branch, worktree };
}

/** An intent's own session. A run inside a wrapped command has that command's in its intent, yet a record of its own. */
function sessionOf(sessions: Records["sessions"], { id, session }: IntentLink): string {
  return sessions.find(id)?.id ?? session;
}

function intentMeaning(link: IntentLink): Meaning {
  const { id, session, worktree } = link;
  return { ...intentChoice(link), kind: "intent", intents: [id], sessions: [session], worktree };
}

function sessionMeaning(session: SessionRecord): Meaning {
  const { id, rootId, worktree } = session;
  return { ...sessionChoice(session), kind: "session", intents: [rootId ?? id], sessions: [id], worktree };
}

function threadMeaning(thread: Thread): Meaning {
  const { intents, sessions, worktree } = thread;
  return { ...threadChoice(thread), kind: "thread", intents, sessions, worktree };
}
