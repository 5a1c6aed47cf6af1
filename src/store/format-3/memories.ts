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
