export const JOBS = `
  CREATE TABLE jobs (
    id            TEXT PRIMARY KEY,
    session_id    TEXT NOT NULL UNIQUE REFERENCES sessions (id) ON DELETE CASCADE,
    state         TEXT NOT NULL, -- expected, queued, running, done, failed or skipped
    mode          TEXT NOT NULL,
    through_seq   INTEGER NOT NULL DEFAULT 0, -- The session's last event when it last ended.
    attempts      INTEGER NOT NULL DEFAULT 0,
    due_at        INTEGER NOT NULL DEFAULT 0, -- When it may be claimed; for a running job, its lease's end.
    token         INTEGER NOT NULL DEFAULT 0, -- Grows with every claim.
    owner_pid     INTEGER NOT NULL DEFAULT 0,
    owner_started TEXT NOT NULL DEFAULT '',
    reason        TEXT,
    updated_at    INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX jobs_by_state ON jobs (state, due_at);
`;
