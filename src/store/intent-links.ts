// What ties an intent to its session and its branch, read without the master. A team's intents have only the session.
import type { Database } from "./sqlite.ts";

export interface IntentLink {
  id: string;
  session: string;
  state: string;
  summary: string | null;
  branch: string | null;
  worktree: string | null;
}

const LINKS = `
  SELECT id, record ->> 'session' AS session, state, summary, record ->> 'branch' AS branch,
    record ->> 'worktree' AS worktree
  FROM intents`;

export function linksStartingWith(database: Database, prefix: string): IntentLink[] {
  const where = "WHERE id >= :prefix AND id < :prefix || '~'";
  return database
    .prepare<object, IntentLink>(
      `${LINKS} ${where} UNION ALL SELECT id, session, state, NULL, NULL, NULL FROM team_intents ${where}`,
    )
    .all({ prefix });
}

/** The intents that ran on a branch, or have left work on it. `instr` saves parsing most of the records. */
export function linksOnBranch(database: Database, branch: string): IntentLink[] {
  return database
    .prepare<object, IntentLink>(`${LINKS}
      WHERE instr(record, :quoted) AND (record ->> 'branch' = :branch
        OR :branch IN (SELECT value ->> 'branch' FROM json_each(record, '$.unmerged')))`)
    .all({ branch, quoted: JSON.stringify(branch) });
}

/** The live and unmerged intents, oldest first. */
export function countedLinks(database: Database): IntentLink[] {
  return database
    .prepare<[], IntentLink>(`${LINKS} WHERE state IN ('active', 'held', 'unmerged') ORDER BY rowid`)
    .all();
}
