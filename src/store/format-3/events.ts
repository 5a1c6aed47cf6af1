export const EVENTS = `
  CREATE TABLE events (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    episode_id TEXT REFERENCES episodes (id) ON DELETE SET NULL,
    type       TEXT NOT NULL,
    at         INTEGER NOT NULL,
    body       TEXT NOT NULL CHECK (json_valid(body))
  ) STRICT;
  CREATE INDEX events_by_session ON events (session_id, seq);
  CREATE INDEX events_by_episode ON events (episode_id);
`;
