import { onTestFinished } from "vitest";
import { buildContext } from "../../src/memory/recall/context.ts";
import { EpisodeStore } from "../../src/memory/sqlite/episode-store.ts";
import { MemoryStore } from "../../src/memory/sqlite/memory-store.ts";
import { NoteStore, PROJECT_SCOPE } from "../../src/memory/sqlite/note-store.ts";
import { ThreadStore } from "../../src/memory/sqlite/thread-store.ts";
import { newThread } from "../../src/memory/threads/thread.ts";
import { openDatabase } from "../../src/store/database.ts";
import { SessionStore } from "../../src/store/session-store.ts";
import { loadSqlite } from "../../src/store/sqlite.ts";
import { ownIdentity } from "../../src/system/processes.ts";
import { databasePath, openWorkspace } from "../../src/system/workspace.ts";
import { newSandbox } from "./acting.ts";

export const refs = ({ items }) => items.map(({ ref }) => ref);
export const whyNot = ({ omitted }, ref) => omitted.find((each) => each.ref === ref)?.why;

/** A repository with an empty memory. `ask` reads it through a read-only connection. */
export async function openRecall(options = {}) {
  const sandbox = newSandbox(options);
  const workspace = await openWorkspace(sandbox.repo);
  const database = openDatabase(databasePath(workspace));
  const reader = new (loadSqlite())(databasePath(workspace), { readonly: true });
  onTestFinished(() => {
    for (const each of [reader, database]) each.close();
  });
  const [notes, sessions, episodes] = [NoteStore, SessionStore, EpisodeStore].map(
    (Store) => new Store(database),
  );
  const place = { worktree: workspace.worktree, cwd: workspace.worktree };
  let episodeCount = 0;
  const session = (id, more = {}) => {
    const usual = { kind: "run", agent: "tether", state: "COMPLETED", goal: "", owner: ownIdentity() };
    if (!sessions.find(id)) sessions.create({ ...usual, ...place, id, ...more });
  };
  const episode = (sessionId, threadId = null) => {
    const id = `episode-${++episodeCount}`;
    session(sessionId);
    episodes.open({ id, sessionId, threadId, prompt: "", startedAt: episodeCount });
    return id;
  };
  return {
    sandbox,
    workspace,
    database,
    notes,
    episodes,
    session,
    episode,
    pin: (key, value) => notes.pin(PROJECT_SCOPE, key, value),
    remember(id, title, text, more = {}) {
      const usual = { layer: "memory", kind: "fact", files: [], commit: null, sessionId: null };
      const links = { traces: [], observations: [], createdAt: 1, updatedAt: 1 };
      new MemoryStore(database).save({ ...usual, ...links, id, title, text, ...more });
    },
    summary(sessionId, goal, text, more) {
      session(sessionId, more);
      notes.keep({ kind: "deliverable", sessionId, key: goal, text });
    },
    thread(id, objective, more = {}) {
      const thread = newThread({ id, objective, branch: "main", worktree: place.worktree, now: Date.now() });
      new ThreadStore(database).create({ ...thread, ...more });
    },
    ask: (prompt, more = {}) =>
      buildContext({ database: reader, workspace, prompt, budgetTokens: 1500, ...more }),
  };
}
