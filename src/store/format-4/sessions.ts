// The record: sessions, with their steps, messages and gate results.

export const SESSIONS = `
  CREATE TABLE sessions (
    id            TEXT PRIMARY KEY,
    kind          TEXT NOT NULL,
    agent         TEXT NOT NULL,
    state         TEXT NOT NULL,
    goal          TEXT NOT NULL,
    model         TEXT,
    skill         TEXT,
    root_id       TEXT REFERENCES sessions (id),
    stage         TEXT,
    worktree      TEXT NOT NULL,
    cwd           TEXT NOT NULL,
    result        TEXT,
    failure       TEXT,
    owner_pid     INTEGER NOT NULL,
    owner_started TEXT NOT NULL,
    asked_to_stop INTEGER NOT NULL DEFAULT 0,
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    spec          TEXT NOT NULL CHECK (json_valid(spec)),
    doing         TEXT NOT NULL DEFAULT 'null' CHECK (json_valid(doing))
  ) STRICT;
  CREATE INDEX sessions_by_state ON sessions (state);
  CREATE INDEX sessions_by_root ON sessions (root_id) WHERE root_id IS NOT NULL;
  CREATE INDEX runs_by_model ON sessions (model, id, skill, state, root_id, kind)
    WHERE kind != 'pipeline' AND model IS NOT NULL;

  CREATE TABLE turns (
    session_id    TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    step          INTEGER NOT NULL,
    event_type    TEXT NOT NULL,
    tool_cmd      TEXT,
    reply         INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    at            INTEGER NOT NULL DEFAULT 0,
    duration_ms   INTEGER NOT NULL DEFAULT 0,
    tool_stdin    TEXT,
    output        TEXT NOT NULL DEFAULT '',
    text          TEXT NOT NULL DEFAULT '',
    thinking      TEXT NOT NULL DEFAULT '',
    replay        TEXT NOT NULL DEFAULT 'null' CHECK (json_valid(replay)),
    PRIMARY KEY (session_id, step)
  ) STRICT;
  CREATE INDEX turn_tokens ON turns (session_id, input_tokens, output_tokens);
  CREATE INDEX turn_friction ON turns (session_id, step, event_type, tool_cmd)
    WHERE event_type NOT IN ('ok', 'completed');

  CREATE TABLE messages (
    id         INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    after_step INTEGER,
    at         INTEGER NOT NULL,
    text       TEXT NOT NULL
  ) STRICT;
  CREATE INDEX messages_by_session ON messages (session_id);

  CREATE TABLE evidence (
    id          INTEGER PRIMARY KEY,
    session_id  TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    step        INTEGER NOT NULL,
    command     TEXT NOT NULL,
    outcome     TEXT NOT NULL,
    exit_code   INTEGER,
    tree        TEXT,
    at          INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    output      TEXT NOT NULL
  ) STRICT;
  CREATE INDEX evidence_by_session ON evidence (session_id);
  CREATE INDEX failed_gates ON evidence (session_id, step, command, outcome) WHERE outcome != 'passed';

  CREATE TABLE proposals (
    session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    progress   INTEGER NOT NULL, -- How many steps and messages the session had by then.
    model      TEXT NOT NULL,
    rules      TEXT NOT NULL CHECK (json_valid(rules))
  ) STRICT;
`;
