// Taking in an export: whole or not at all, and never over something newer or forgotten.

import { redact, redactJson } from "../../core/redaction.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import { packBasis } from "../recall/basis.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { type Item, ItemStore } from "../sqlite/item-store.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { TombstoneStore } from "../sqlite/tombstone-store.ts";
import type { Memory } from "../synthesis/memory.ts";
import { isOpen, moveTo } from "../threads/states.ts";
import { withCheckpoint } from "../threads/thread.ts";
import type { Thread, ThreadStep } from "../threads/thread-schema.ts";
import type { Archive } from "./archive.ts";

/** What an import did with one item. `kept` leaves the item that is here, as it is the same or newer. */
export type ImportResult = "added" | "updated" | "kept" | "forgotten";
export type ImportTally = Record<ImportResult, number>;
export type Imported = Record<
  "memories" | "observations" | "traces" | "pins" | "summaries" | "threads",
  ImportTally
>;

export function importArchive(database: Database, archive: Archive, { asIs }: { asIs: boolean }): Imported {
  const work = (): Imported => {
    const importer = new Importer(database, archive);
    const observations = archive.observations.map(
      (each): Memory => ({ ...each, commit: packBasis(each), layer: "observation", observations: [] }),
    );
    const memories = archive.memories.map(
      (each): Memory => ({ ...each, commit: packBasis(each), layer: "memory" }),
    );
    // What is forgotten must not bring its traces back, so those go in once it is known which are cited.
    const results = {
      observations: observations.map((each) => importer.memory(each)),
      memories: memories.map((each) => importer.memory(each)),
    };
    const traces = importer.traces();
    const pins = archive.pins.map(({ key, value, updatedAt }) =>
      importer.note({
        kind: "pin",
        id: redact(key.trim()),
        title: key,
        text: value,
        session: null,
        updatedAt,
      }),
    );
    const summaries = archive.summaries.map(({ sessionId, id = sessionId, goal, text, updatedAt }) =>
      importer.note({ kind: "summary", id, session: sessionId, title: goal, text, updatedAt }),
    );
    return {
      memories: tally(results.memories),
      observations: tally(results.observations),
      traces: tally(traces),
      pins: tally(pins),
      summaries: tally(summaries),
      threads: tally(archive.threads.map((thread) => importThread(database, thread, { asIs }))),
    };
  };
  return database.transaction(work).immediate();
}

class Importer {
  private readonly database: Database;
  private readonly archive: Archive;
  private readonly memories: MemoryStore;
  private readonly tombstones: TombstoneStore;
  private readonly sessions: Map<string, Archive["sessions"][number]>;
  private readonly saved: Memory[] = [];

  constructor(database: Database, archive: Archive) {
    this.database = database;
    this.archive = archive;
    this.memories = new MemoryStore(database);
    this.tombstones = new TombstoneStore(database);
    this.sessions = new Map(archive.sessions.map((session) => [session.id, session]));
  }

  memory(memory: Memory): ImportResult {
    const here = this.memories.find(memory.id);
    if (here && !supersedes(memory, here)) return "kept";
    if (memory.layer === "observation" && this.tombstones.has("session", memory.sessionId ?? ""))
      return "forgotten";
    const merged = {
      ...memory,
      traces: [...(here?.traces ?? []), ...memory.traces],
      observations: [...(here?.observations ?? []), ...memory.observations],
    };
    if (!this.memories.save(merged)) return "forgotten";
    this.saved.push(merged);
    return here ? "updated" : "added";
  }

  /** Imports the traces that the imported memories cite, and links them. */
  traces(): ImportResult[] {
    const events = new EventStore(this.database);
    const cited = new Set(this.saved.flatMap((memory) => memory.traces));
    const results = this.archive.traces.flatMap((trace): ImportResult[] => {
      if (events.get([trace.id]).length > 0) return ["kept"];
      if (!cited.has(trace.id)) return [];
      if (!this.addSession(trace.sessionId)) return ["forgotten"];
      events.restore(trace);
      return ["added"];
    });
    for (const memory of this.saved) {
      if (memory.sessionId) this.addSession(memory.sessionId);
      this.memories.save(memory);
    }
    return results;
  }

  note(note: Item): ImportResult {
    const items = new ItemStore(this.database);
    const here = items.find(note.kind, note.id);
    if (here && here.updatedAt >= note.updatedAt) return "kept";
    if (this.tombstones.has(note.kind, note.id)) return "forgotten";
    if (note.session && !this.addSession(note.session)) return "forgotten";
    items.putNote(note);
    return here ? "updated" : "added";
  }

  /** Adds a session, unless it is here already. False if the user has forgotten it. */
  private addSession(id: string): boolean {
    if (this.tombstones.has("session", id)) return false;
    const session = this.sessions.get(id);
    if (session) new SessionStore(this.database).addImported(session);
    return true;
  }
}

/** Whether an imported memory replaces the one here. The user's correction yields only to a later correction. */
function supersedes(memory: Memory, here: Memory): boolean {
  if (memory.layer !== here.layer || (here.corrected && !memory.corrected)) return false;
  return memory.updatedAt > here.updatedAt;
}

function tally(results: ImportResult[]): ImportTally {
  const counts = { added: 0, updated: 0, kept: 0, forgotten: 0 };
  for (const result of results) counts[result]++;
  return counts;
}

/** Imports a thread. One that is active here is never replaced: someone may be working from it. */
function importThread(database: Database, thread: Thread, { asIs }: { asIs: boolean }): ImportResult {
  const threads = new ThreadStore(database);
  const here = threads.find(thread.id);
  if (here && (here.state === "active" || here.updatedAt >= thread.updatedAt)) return "kept";
  if (new TombstoneStore(database).has("thread", thread.id)) return "forgotten";
  const arrived = redactJson(asIs ? thread : asForeign(thread, Date.now()));
  threads.put({ ...arrived, version: Math.max(thread.version, (here?.version ?? 0) + 1) });
  return here ? "updated" : "added";
}

/**
 * The thread as one from another clone: it is nobody's live work here, its evidence vouches for no tree here, and
 * nobody here has verified it.
 */
function asForeign(thread: Thread, now: number): Thread {
  const verified = thread.steps.filter(({ state }) => state === "verified").map(({ id }) => `step ${id}`);
  if (thread.verification) verified.push("the whole");
  const note = `Imported. Verified in another clone, and not here: ${verified.join(", ")}.`;
  const noted =
    verified.length > 0 ? withCheckpoint(thread, { note, commit: null, tree: null }, { now }) : thread;
  const unproven = { ...noted, evidence: thread.evidence.map((each) => ({ ...each, tree: null })) };
  if (!isOpen(thread)) return unproven;
  const steps = thread.steps.map(
    (step): ThreadStep => ({
      ...step,
      state: step.state === "verified" ? "open" : step.state,
      verification: null,
    }),
  );
  return moveTo({ ...unproven, steps, verification: null }, "dormant", "it was imported", now);
}
