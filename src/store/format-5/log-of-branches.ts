/** The log, no longer tied to `intents`, as a branch can land without one. SQLite drops a constraint only by a copy. */
export const LOG_OF_BRANCHES = `
  ALTER TABLE log RENAME TO earlier_log;
  CREATE TABLE log (
    seq     INTEGER PRIMARY KEY,
    at      INTEGER NOT NULL,
    intent  TEXT NOT NULL,
    event   TEXT NOT NULL,
    actor   TEXT NOT NULL,
    state   TEXT NOT NULL,
    message TEXT NOT NULL,
    detail  TEXT NOT NULL CHECK (json_valid(detail)),
    who     TEXT,
    hash    TEXT NOT NULL
  ) STRICT;
  INSERT INTO log SELECT * FROM earlier_log;
  DROP TABLE earlier_log;

  CREATE INDEX log_by_intent ON log (intent);
  CREATE INDEX log_of_holds ON log (intent, at, event) WHERE event = 'hold';
  CREATE TRIGGER log_is_not_deleted BEFORE DELETE ON log
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
`;
