/** A row for each session that a run of tether's own agent has spawned. */
export const SUBAGENTS = `
  CREATE TABLE subagents (
    session_id    TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    parent_id     TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    name          TEXT NOT NULL,
    standing      TEXT NOT NULL,
    branch        TEXT,
    shared_commit TEXT
  ) STRICT;
  CREATE INDEX subagents_by_parent ON subagents (parent_id);
`;
