// The master's tables.

export const INTENTS = `
  CREATE TABLE intents (
    id         TEXT PRIMARY KEY,
    state      TEXT NOT NULL,
    summary    TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    record     TEXT NOT NULL CHECK (json_valid(record))
  ) STRICT;
  CREATE INDEX intents_by_state ON intents (state);
`;

/** The append-only log. Each entry's hash covers the one before, and `log_head` holds the last. */
export const LOG = `
  CREATE TABLE log (
    seq     INTEGER PRIMARY KEY,
    at      INTEGER NOT NULL,
    intent  TEXT NOT NULL REFERENCES intents (id),
    event   TEXT NOT NULL,
    actor   TEXT NOT NULL,
    state   TEXT NOT NULL,
    message TEXT NOT NULL,
    detail  TEXT NOT NULL CHECK (json_valid(detail)),
    who     TEXT,
    hash    TEXT NOT NULL
  ) STRICT;
  CREATE INDEX log_by_intent ON log (intent);
  CREATE INDEX log_of_holds ON log (intent, at, event) WHERE event = 'hold';
  CREATE TRIGGER log_is_not_updated BEFORE UPDATE ON log
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
  CREATE TRIGGER log_is_not_deleted BEFORE DELETE ON log
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

  CREATE TABLE log_head (
    one  INTEGER PRIMARY KEY CHECK (one = 1),
    seq  INTEGER NOT NULL,
    hash TEXT NOT NULL
  ) STRICT;
`;

export const CONCEPTS = `
  CREATE TABLE concepts (
    name    TEXT PRIMARY KEY,
    targets TEXT NOT NULL CHECK (json_valid(targets))
  ) STRICT;
`;

export const KEPT_MARKS = `
  CREATE TABLE kept_marks (
    handle  TEXT PRIMARY KEY,
    marks   TEXT NOT NULL CHECK (json_valid(marks)),
    kept_at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE kept_marks_key (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    key BLOB NOT NULL
  ) STRICT;
  INSERT INTO kept_marks_key VALUES (1, randomblob(32));
`;

/** This clone's copies of what a team master has said of its intents. */
export const TEAM_COPIES = `
  CREATE TABLE team_intents (
    id      TEXT PRIMARY KEY,
    ledger  TEXT NOT NULL,
    session TEXT NOT NULL,
    state   TEXT NOT NULL,
    changed INTEGER NOT NULL,
    at      INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE team_log (
    intent TEXT NOT NULL,
    seq    INTEGER NOT NULL,
    at     INTEGER NOT NULL,
    event  TEXT NOT NULL,
    state  TEXT NOT NULL,
    PRIMARY KEY (intent, seq)
  ) STRICT, WITHOUT ROWID;
`;
