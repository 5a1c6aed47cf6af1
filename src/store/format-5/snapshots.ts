/**
 * `file_versions` has each change that was seen to a worktree's uncommitted files, and a snapshot is a position in
 * it. The contents are git objects, beside the database.
 */
export const SNAPSHOTS = `
  CREATE TABLE file_versions (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    worktree    TEXT NOT NULL,
    path        TEXT NOT NULL,
    before      TEXT NOT NULL,
    after       TEXT NOT NULL,
    stamp       TEXT NOT NULL,
    watch       TEXT NOT NULL,
    writers     TEXT NOT NULL CHECK (json_valid(writers)),
    is_put_back INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX file_versions_by_path ON file_versions (worktree, path, seq);

  CREATE TABLE snapshots (
    seq            INTEGER PRIMARY KEY,
    id             TEXT NOT NULL UNIQUE,
    worktree       TEXT NOT NULL,
    at             INTEGER NOT NULL,
    position       INTEGER NOT NULL,
    record         TEXT NOT NULL CHECK (json_valid(record)),
    undoable_since INTEGER
  ) STRICT;

  CREATE TABLE worktree_heads (
    worktree TEXT PRIMARY KEY,
    record   TEXT NOT NULL CHECK (json_valid(record))
  ) STRICT;

  CREATE TABLE running_calls (
    snapshot TEXT PRIMARY KEY REFERENCES snapshots (id),
    record   TEXT NOT NULL CHECK (json_valid(record))
  ) STRICT;

  CREATE TABLE restores (
    worktree TEXT PRIMARY KEY,
    record   TEXT NOT NULL CHECK (json_valid(record))
  ) STRICT;

  CREATE TABLE untold_losses (
    seq      INTEGER PRIMARY KEY,
    snapshot TEXT NOT NULL REFERENCES snapshots (id) ON DELETE CASCADE,
    reader   TEXT NOT NULL,
    record   TEXT NOT NULL CHECK (json_valid(record))
  ) STRICT;
  CREATE INDEX untold_losses_by_reader ON untold_losses (reader);
`;
