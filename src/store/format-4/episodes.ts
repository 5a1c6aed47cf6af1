// Threads, their episodes, and the events that were captured in those.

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

export const EPISODES = `
  CREATE TABLE episodes (
    id         TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    thread_id  TEXT REFERENCES threads (id) ON DELETE SET NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    outcome    TEXT,
    end_reason TEXT,
    prompt     TEXT NOT NULL
  ) STRICT;
  CREATE INDEX episodes_by_session ON episodes (session_id, started_at);
  CREATE INDEX episodes_by_thread ON episodes (thread_id);
  -- A session that ends in good order has closed its own.
  CREATE TRIGGER episodes_end_with_their_session AFTER UPDATE OF state ON sessions
    WHEN new.state IN ('COMPLETED', 'FAILED')
    BEGIN
      UPDATE episodes SET ended_at = new.updated_at, outcome = 'interrupted', end_reason = 'session ended'
      WHERE session_id = new.id AND ended_at IS NULL;
    END;

  CREATE TABLE shown (
    episode_id TEXT NOT NULL REFERENCES episodes (id) ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    ref        TEXT NOT NULL,
    at         INTEGER NOT NULL,
    effect     TEXT NOT NULL DEFAULT 'unknown',
    basis      TEXT, -- What gave it that effect: feedback, evidence or outcome.
    text       TEXT NOT NULL,
    PRIMARY KEY (episode_id, kind, ref)
  ) STRICT;
  CREATE INDEX shown_by_item ON shown (kind, ref, effect);
`;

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
