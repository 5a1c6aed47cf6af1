// The session or the thread that a name leads to. Finding one needs no master.

import { TetherError } from "../../core/errors.ts";
import { shellWord, shortId, unique } from "../../core/text.ts";
import { type Records, rootOf } from "../../harness/records.ts";
import { ThreadStore } from "../../memory/sqlite/thread-store.ts";
import { isOpen } from "../../memory/threads/states.ts";
import type { Thread } from "../../memory/threads/thread.ts";
import { canBeName } from "../../session/user-messages.ts";
import { linksStartingWith } from "../../store/intent-links.ts";
import { isUnfinished, type SessionRecord } from "../../store/record.ts";
import { nameOfReadyWorktree } from "../../system/git/worktree-record.ts";
import { onlyOne, type Preference, preferred, sessionChoice, threadChoice } from "./choices.ts";
import { findMeaning, type Meaning } from "./meaning.ts";

const isOwnAgents = ({ kind }: SessionRecord): boolean => kind !== "wrap";

/** Which of a branch's or a thread's sessions a command means. `sessions` has the newest first. */
const PREFERENCES = {
  look: (sessions) => [isUnfinished, (session) => session === sessions[0]],
  send: () => [(session) => isOwnAgents(session) && isUnfinished(session), isOwnAgents],
  replay: () => [isOwnAgents],
  judge: () => [],
} satisfies Record<string, (sessions: SessionRecord[]) => Preference<SessionRecord>[]>;

export async function sessionNamed(
  records: Records,
  name: string,
  purpose: keyof typeof PREFERENCES,
): Promise<SessionRecord> {
  const meaning = await findMeaning(records, name, { kinds: ["session"] });
  const sessions = meaning ? sessionsOf(records, meaning) : [];
  const session = await onlyOne(name, preferred(sessions, PREFERENCES[purpose](sessions)), sessionChoice);
  if (session) return session;
  const why = meaning ? `${describe(meaning)} has no session` : `there is no session "${name}"`;
  throw new TetherError(`${why} here. Run \`tether list\` to see them.`);
}

/** Of several threads, the active one is meant, or else the dormant one. `mayPrefer` is off where that would be a guess. */
export async function threadNamed(records: Records, name: string, mayPrefer = true): Promise<Thread> {
  const meaning = await findMeaning(records, name, { kinds: ["thread"] });
  const threads = meaning ? threadsOf(new ThreadStore(records.database), meaning) : [];
  const isActive = ({ state }: Thread): boolean => state === "active";
  const thread = await onlyOne(
    name,
    preferred(threads, mayPrefer ? [isActive, isOpen] : [isOpen]),
    threadChoice,
  );
  if (thread) return thread;
  const why = meaning ? `${describe(meaning)} has no thread` : `there is no thread "${name}"`;
  throw new TetherError(`${why} here. Run \`tether thread list --all\` to see them.`);
}

/**
 * The newest first. A pipeline stands for its stages, and a parent for the subagents in its worktree, unless one was
 * named itself.
 */
export function sessionsOf(records: Records, { kind, sessions: ids }: Meaning): SessionRecord[] {
  const find = (id: string): SessionRecord | [] => records.sessions.find(id) ?? [];
  if (kind === "session") return ids.flatMap(find);
  const ownerOf = (id: string): string => {
    const subagent = records.sessions.subagents.find(id);
    return subagent && !subagent.branch ? ownerOf(subagent.parentId) : id;
  };
  const roots = unique(
    ids
      .map(ownerOf)
      .flatMap(find)
      .map((session) => rootOf(records, session).id),
  );
  return roots.flatMap(find).sort((one, other) => other.createdAt - one.createdAt);
}

/** What a hint calls a thread: its branch if no other thread has been on that, or else its id. */
export function nameForThread({ database }: Records, id: string): string {
  const store = new ThreadStore(database);
  const { branch } = store.get(id);
  return branch && canBeName(branch) && store.onBranch(branch).length === 1 ? shellWord(branch) : shortId(id);
}

/** The branch that a session has worked on, or else the name of its ready worktree. */
export function branchOfSession(
  { database }: Records,
  { id, worktree }: Pick<SessionRecord, "id" | "worktree">,
): string | undefined {
  const [own] = linksStartingWith(database, id);
  return own?.branch ?? new ThreadStore(database).ofSession(id)[0]?.branch ?? nameOfReadyWorktree(worktree);
}

export function describe({ kind, id }: Meaning): string {
  return kind === "branch" ? id : `the ${kind} ${shortId(id)}`;
}

export function threadsOf(store: ThreadStore, { kind, id }: Meaning): Thread[] {
  if (kind === "branch") return store.onBranch(id);
  if (kind === "thread") return [store.get(id)];
  const ofIntent = store.ofIntent(id);
  return ofIntent ? [ofIntent] : store.ofSession(id);
}
