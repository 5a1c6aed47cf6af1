export const JOBS = `
  CREATE TABLE jobs (
    id         TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    state      TEXT NOT NULL
  ) STRICT;
`;
