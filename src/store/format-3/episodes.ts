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
