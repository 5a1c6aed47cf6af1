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

  -- The rest say the same again, for people to query. A call's output is only in its event.
  CREATE TABLE prompts (
    event_id   TEXT PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
    session_id TEXT NOT NULL,
    at         INTEGER NOT NULL,
    text       TEXT NOT NULL
  ) STRICT;

  CREATE TABLE tool_calls (
    event_id   TEXT PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
    session_id TEXT NOT NULL,
    at         INTEGER NOT NULL,
    tool       TEXT NOT NULL,
    cmd        TEXT NOT NULL,
    failed     INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE shell_commands (
    event_id   TEXT PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
    session_id TEXT NOT NULL,
    at         INTEGER NOT NULL,
    command    TEXT NOT NULL,
    failed     INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE file_accesses (
    event_id   TEXT NOT NULL REFERENCES events (id) ON DELETE CASCADE,
    session_id TEXT NOT NULL,
    at         INTEGER NOT NULL,
    path       TEXT NOT NULL,
    access     TEXT NOT NULL CHECK (access IN ('read', 'modified')),
    PRIMARY KEY (event_id, path, access)
  ) STRICT;
`;
