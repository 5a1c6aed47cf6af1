// Observations and memories, and the jobs of synthesis that make them.

export const MEMORIES = `
  CREATE TABLE memories (
    id         TEXT PRIMARY KEY,
    layer      TEXT NOT NULL,
    kind       TEXT NOT NULL,
    session_id TEXT REFERENCES sessions (id) ON DELETE SET NULL,
    commit_id  TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    corrected  INTEGER NOT NULL DEFAULT 0,
    files      TEXT NOT NULL CHECK (json_valid(files)),
    title      TEXT NOT NULL,
    text       TEXT NOT NULL
  ) STRICT;
  CREATE INDEX memories_by_session ON memories (session_id);

  CREATE TABLE memory_traces (
    memory_id TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    event_id  TEXT NOT NULL REFERENCES events (id) ON DELETE CASCADE,
    PRIMARY KEY (memory_id, event_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX memory_traces_by_event ON memory_traces (event_id);

  CREATE TABLE memory_observations (
    memory_id      TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    observation_id TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    PRIMARY KEY (memory_id, observation_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX memories_by_observation ON memory_observations (observation_id);

  CREATE TABLE forgotten (
    kind   TEXT NOT NULL,
    ref    TEXT NOT NULL,
    prints TEXT NOT NULL CHECK (json_valid(prints)), -- Hashes of its terms, never its text.
    traces TEXT NOT NULL CHECK (json_valid(traces)),
    PRIMARY KEY (kind, ref)
  ) STRICT;
`;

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

export const SYNTHESIS = `
  CREATE TABLE synthesis_calls (
    id            INTEGER PRIMARY KEY,
    at            INTEGER NOT NULL,
    provider      TEXT NOT NULL,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX synthesis_calls_by_time ON synthesis_calls (at);

  CREATE TABLE synthesis_progress (
    session_id  TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    through_seq INTEGER NOT NULL,
    chunks      INTEGER NOT NULL -- How many have been read since it last caught up.
  ) STRICT;

  CREATE TABLE unconsolidated (
    observation_id TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE
  ) STRICT;
`;
