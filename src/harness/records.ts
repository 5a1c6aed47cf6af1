import { realpathSync } from "node:fs";
import { TetherError } from "../core/errors.ts";
import { lastExchangeOfRun } from "../memory/episodes/exchanges.ts";
import { NoteStore } from "../memory/sqlite/note-store.ts";
import { announceLongMigration, makeWayForMigration } from "../protocol/upgrade.ts";
import { openDatabase } from "../store/database.ts";
import { markPresent } from "../store/presence.ts";
import type { SessionOutcome, SessionRecord } from "../store/record.ts";
import { reopening } from "../store/reopening.ts";
import { SessionStore } from "../store/session-store.ts";
import type { Database } from "../store/sqlite.ts";
import { isFolder } from "../system/folders.ts";
import { databasePath, openWorkspace, type Workspace } from "../system/workspace.ts";

/** All that a clone remembers of its sessions. Reading it needs no master and no settings. */
export interface Records {
  workspace: Workspace;
  database: Database;
  sessions: SessionStore;
  notes: NoteStore;
}

export async function withRecords<T>(cwd: string, use: (records: Records) => T | Promise<T>): Promise<T> {
  const workspace = await openWorkspace(requireFolder(cwd));
  await makeWayForMigration(workspace);
  announceLongMigration(workspace);
  const database = reopening(databasePath(workspace), openDatabase);
  markPresent(workspace);
  try {
    return await use({
      workspace,
      database,
      sessions: new SessionStore(database),
      notes: new NoteStore(database),
    });
  } finally {
    database.close();
  }
}

/** Returns the folder's real path, or throws if there is no such folder. */
export function requireFolder(folder: string): string {
  if (isFolder(folder)) return realpathSync(folder);
  throw new TetherError(`there is no folder ${folder} to work in. Restore it, or start a session elsewhere.`);
}

/**
 * A stage's pipeline, or any other session itself. A stage is sent to, waited for and stopped through its
 * pipeline.
 */
export function rootOf({ sessions }: Records, session: SessionRecord): SessionRecord {
  return session.rootId ? sessions.get(session.rootId) : session;
}

/** The run or the pipeline that a subagent works for in the end. For any other session, it is its root. */
export function topOf(records: Records, session: SessionRecord): SessionRecord {
  return rootOf(records, records.sessions.get(records.sessions.subagents.topOf(session.id)));
}

/** Stores a session's outcome. One that has failed keeps its pins, as it may be resumed. Nobody else sees them. */
export function endSession(
  { database, sessions, notes }: Records,
  session: SessionRecord,
  outcome: SessionOutcome,
): void {
  sessions.atomically(() => {
    sessions.end(session.id, outcome);
    if (outcome.state !== "COMPLETED" || session.kind !== "run") return;
    notes.dropPins(session.id);
    const { id, request } = lastExchangeOfRun(database, session);
    notes.keep({ kind: "deliverable", sessionId: session.id, id, key: request, text: outcome.text });
  });
}
