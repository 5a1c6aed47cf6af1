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
