/** A row for each worktree that a sync is changing just now, so that a new master knows to keep out of it. */
export const SYNCS = `
  CREATE TABLE running_syncs (
    worktree TEXT PRIMARY KEY,
    record   TEXT NOT NULL CHECK (json_valid(record))
  ) STRICT;
`;
