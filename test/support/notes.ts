import { onTestFinished } from "vitest";
import { NoteStore } from "../../src/memory/sqlite/note-store.ts";
import { openDatabase } from "../../src/store/database.ts";
import { SessionStore } from "../../src/store/session-store.ts";
import { ownIdentity } from "../../src/system/processes.ts";
import { folderOf } from "./scratch-folder.ts";

export const MINE = "aaaaaaaa-1111";
export const THEIRS = "bbbbbbbb-2222";

/** A database with two running sessions. */
export function openNotes(path = `${folderOf()}/tether.db`) {
  const database = openDatabase(path);
  onTestFinished(() => database.close());
  const sessions = new SessionStore(database);
  const running = { kind: "run", agent: "tether", state: "RUNNING", goal: "", worktree: "/", cwd: "/" };
  for (const id of [MINE, THEIRS]) sessions.create({ ...running, id, owner: ownIdentity() });
  return { path, database, sessions, notes: new NoteStore(database) };
}
