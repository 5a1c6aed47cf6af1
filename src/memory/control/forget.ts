// Removing what the user names, for good.
import { isDeepStrictEqual } from "node:util";
import { TetherError } from "../../core/errors.ts";
import { shortId, unique } from "../../core/text.ts";
import type { SessionRecord } from "../../store/record.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import type { StoredEvent } from "../episodes/event.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { type Item, ItemStore } from "../sqlite/item-store.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import { NoteStore, PROJECT_SCOPE } from "../sqlite/note-store.ts";
import { PlanStore, type StoredPlan } from "../sqlite/plan-store.ts";
import { RemovalStore } from "../sqlite/removal-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { type Forgettable, TombstoneStore } from "../sqlite/tombstone-store.ts";
import type { Memory } from "../synthesis/memory.ts";
import { isNearlyIdentical } from "../synthesis/repetition.ts";
import { isShapedByUser } from "../threads/states.ts";
import { lineOf } from "../threads/text.ts";
import type { Thread } from "../threads/thread-schema.ts";
import { findItem } from "./find-item.ts";
import { withoutForgottenWords } from "./forgotten-words.ts";
import { provenanceOf } from "./provenance.ts";

export interface NamedItem {
  kind: Forgettable;
  id: string;
}

export interface Forgetting {
  forgotten: NamedItem[];
  /** The items that share a source with something forgotten, or were its source, and so may still say the same. */
  remaining: NamedItem[];
  /** The plans of the forgotten sessions and threads, which the master has yet to forget. */
  plans?: StoredPlan[];
}

/** Forgets all of these items and sessions, or none. */
export function forget(database: Database, names: { items: string[]; sessions: string[] }): Forgetting {
  const work = (): Forgetting => {
    const items = names.items.map((name) => findItem(database, name));
    const sessions = names.sessions.map((name) => finishedSession(database, name));
    const forgetting = joined([
      ...items.map((item) => forgetItem(database, item)),
      ...sessions.map((session) => forgetSession(database, session)),
    ]);
    const episodes = new EpisodeStore(database);
    for (const { kind, id } of forgetting.forgotten) if (kind !== "session") episodes.forgetShown(kind, id);
    return forgetting;
  };
  return database.transaction(work).immediate();
}

function finishedSession(database: Database, name: string): SessionRecord {
  const session = new SessionStore(database).get(name);
  const id = shortId(session.id);
  if (session.rootId)
    throw new TetherError(`${id} is a stage. Forget its pipeline, ${shortId(session.rootId)}, instead.`);
  if (session.state === "COMPLETED" || session.state === "FAILED") return session;
  throw new TetherError(`session ${id} has not finished. Wait for it, or end it with \`tether stop\`.`);
}

function forgetItem(database: Database, item: Item): Forgetting {
  const { kind, id, text, session } = item;
  if (kind === "thread") return forgetThread(database, id);
  if (kind === "memory" || kind === "observation") return forgetMemory(database, item);
  const notes = new NoteStore(database);
  if (kind === "pin") notes.unpin(PROJECT_SCOPE, id);
  else notes.remove("deliverable", id);
  new TombstoneStore(database).add(kind, id, [kind === "pin" ? `${id} ${text}` : text]);
  return { forgotten: [{ kind, id }], remaining: asSessions(session ? [session] : []) };
}

function forgetMemory(database: Database, item: Item): Forgetting {
  const { observations, memories, sessions } = provenanceOf(database, item);
  const gone = new MemoryStore(database).forget(item.id);
  forgetCopiesInThreads(database, gone);
  return {
    forgotten: asNamed(gone),
    remaining: [...asNamed([...observations, ...memories]), ...asSessions(sessions.map(({ id }) => id))],
  };
}

/** Removes the decisions and failures that synthesis copied from these memories into threads. */
function forgetCopiesInThreads(database: Database, gone: Memory[]): void {
  const isKept = (entry: { text: string }): boolean =>
    !gone.some(({ text }) => isNearlyIdentical(entry.text, lineOf(text)));
  const threads = new ThreadStore(database);
  for (const { id, decisions, failures } of threads.list()) {
    if ([...decisions, ...failures].every(isKept)) continue;
    threads.update(id, (thread) => ({
      ...thread,
      decisions: decisions.filter(isKept),
      failures: failures.filter(isKept),
    }));
    new EpisodeStore(database).forgetShown("thread", id);
  }
}

function forgetThread(database: Database, id: string): Forgetting {
  const threads = new ThreadStore(database);
  const live = threads.presences().find(({ threadId }) => threadId === id);
  if (live)
    throw new TetherError(
      `session ${shortId(live.sessionId)} is still working on thread ${shortId(id)}. Wait for it, or end it with \`tether stop\`.`,
    );
  const sessions = threads.find(id)?.sessions.filter((each) => new SessionStore(database).find(each)) ?? [];
  const plans = new PlanStore(database).ended(threads.find(id)?.intents ?? []);
  threads.remove(id);
  new TombstoneStore(database).add("thread", id);
  return { forgotten: [{ kind: "thread", id }], remaining: asSessions(sessions), plans };
}

function forgetSession(database: Database, { id }: SessionRecord): Forgetting {
  const sessions = new SessionStore(database);
  const ids = [id, ...sessions.stagesOf(id).map((stage) => stage.id)].flatMap((each) => [
    each,
    ...sessions.subagents.allBelow(each).map((subagent) => subagent.id),
  ]);
  const [removals, memories] = [new RemovalStore(database), new MemoryStore(database)];
  const summaries = ids.flatMap((each) => new ItemStore(database).summariesOf(each));
  const parts = [
    ...removals.derivedFrom(ids).map((derived): Forgetting => {
      if (!derived.isTheirsAlone)
        return { forgotten: [], remaining: [{ kind: derived.layer, id: derived.id }] };
      return { forgotten: asNamed(memories.forget(derived.id)), remaining: [] };
    }),
    ...summaries.map((summary) => forgetItem(database, summary)),
    ...new ThreadStore(database).list().map((thread) => forgetPartIn(database, thread, ids)),
  ];
  for (const each of ids) new TombstoneStore(database).add("session", each);
  const plans = new PlanStore(database).ofSessions(ids);
  removals.removeSessions(ids);
  return joined([{ forgotten: asSessions(ids), remaining: [], plans }, ...parts]);
}

/**
 * Forgets these sessions' part in a thread. One that is also the user's, or another session's, loses only what they
 * said and noted in it.
 */
function forgetPartIn(database: Database, thread: Thread, sessionIds: string[]): Forgetting {
  const rest = withoutSessions(thread, sessionIds);
  if (isDeepStrictEqual(rest, thread)) return { forgotten: [], remaining: [] };
  const threads = new ThreadStore(database);
  const isTakenUp = threads.presences().some(({ threadId }) => threadId === thread.id);
  if (!isTakenUp && !hasOtherAuthors(rest)) return forgetThread(database, thread.id);
  const eventsOf = (ids: string[]): StoredEvent[] => ids.flatMap((id) => new EventStore(database).of(id));
  threads.update(thread.id, () => withoutForgottenWords(rest, eventsOf(sessionIds), eventsOf(rest.sessions)));
  new EpisodeStore(database).forgetShown("thread", thread.id);
  return { forgotten: [], remaining: [{ kind: "thread", id: thread.id }] };
}

function joined(parts: Forgetting[]): Forgetting {
  const forgotten = distinct(parts.flatMap((part) => part.forgotten));
  const all = distinct([...forgotten, ...parts.flatMap((part) => part.remaining)]);
  const plans = new Map(parts.flatMap((part) => part.plans ?? []).map((plan) => [plan.intent, plan]));
  return { forgotten, remaining: all.slice(forgotten.length), plans: [...plans.values()] };
}

function asNamed(memories: Memory[]): NamedItem[] {
  return memories.map(({ layer, id }) => ({ kind: layer, id }));
}

function asSessions(ids: string[]): NamedItem[] {
  return unique(ids).map((id) => ({ kind: "session", id }));
}

function distinct(named: NamedItem[]): NamedItem[] {
  return [...new Map(named.map((each) => [`${each.kind} ${each.id}`, each])).values()];
}

/** The thread without the entries that name these sessions as their authors. */
function withoutSessions(thread: Thread, ids: string[]): Thread {
  const isOthers = ({ sessionId }: { sessionId: string | null }): boolean => !ids.includes(sessionId ?? "");
  return {
    ...thread,
    sessions: thread.sessions.filter((id) => !ids.includes(id)),
    decisions: thread.decisions.filter(isOthers),
    failures: thread.failures.filter(isOthers),
    evidence: thread.evidence.filter(isOthers),
    checkpoints: thread.checkpoints.filter(isOthers),
    handoffs: thread.handoffs.filter(isOthers),
  };
}

/** Whether the user, or a session that is left, has put anything into it. */
function hasOtherAuthors(rest: Thread): boolean {
  const { sessions, decisions, checkpoints, handoffs } = rest;
  return (
    [sessions, decisions, checkpoints, handoffs].some((entries) => entries.length > 0) || isShapedByUser(rest)
  );
}
