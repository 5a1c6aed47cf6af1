// Which sessions are subagents, of whom, and what has become of their work.
import type { Database } from "./sqlite.ts";

const SELECT = `
  SELECT session_id AS id, parent_id AS parentId, name, standing, branch, shared_commit AS sharedCommit
  FROM subagents`;

export interface Subagent {
  /** Its session's id. */
  id: string;
  parentId: string;
  /** What its parent calls it: `sub1`. */
  name: string;
  /** It is `open` until its parent has taken its result and its work, or has dropped it. */
  standing: "open" | "taken" | "dropped";
  /** The branch of its own worktree. Null if it works in its parent's. */
  branch: string | null;
  /** The latest commit whose changes both it and its parent have had. Null if it has no branch. */
  sharedCommit: string | null;
}

export class SubagentStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  save(subagent: Subagent): void {
    this.database
      .prepare(`
        INSERT INTO subagents (session_id, parent_id, name, standing, branch, shared_commit)
        VALUES (:id, :parentId, :name, :standing, :branch, :sharedCommit)
        ON CONFLICT (session_id) DO UPDATE SET standing = :standing, shared_commit = :sharedCommit`)
      .run(subagent);
  }

  find(sessionId: string): Subagent | undefined {
    return this.select("WHERE session_id = ?", sessionId)[0];
  }

  onBranch(branch: string): Subagent | undefined {
    return this.select("WHERE branch = ?", branch)[0];
  }

  /** A session's own subagents, oldest first. */
  of(parentId: string): Subagent[] {
    return this.select("WHERE parent_id = ? ORDER BY rowid", parentId);
  }

  /** A session's subagents, and theirs. */
  allBelow(parentId: string): Subagent[] {
    return this.of(parentId).flatMap((subagent) => [subagent, ...this.allBelow(subagent.id)]);
  }

  /** The run or the stage that a session works for in the end, which is itself if it is no subagent. */
  topOf(sessionId: string): string {
    const parentId = this.find(sessionId)?.parentId;
    return parentId ? this.topOf(parentId) : sessionId;
  }

  private select(clauses: string, parameter: string): Subagent[] {
    return this.database.prepare<[string], Subagent>(`${SELECT} ${clauses}`).all(parameter);
  }
}
