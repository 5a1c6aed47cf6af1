export const THREADS = `
  CREATE TABLE threads (
    id         TEXT PRIMARY KEY,
    state      TEXT NOT NULL,
    version    INTEGER NOT NULL,
    objective  TEXT NOT NULL,
    branch     TEXT,
    updated_at INTEGER NOT NULL,
    record     TEXT NOT NULL CHECK (json_valid(record))
  ) STRICT;
  CREATE INDEX threads_by_state ON threads (state);
`;
