/** The queue: a row for each time that a branch has joined it, and one for each landing. */
export const QUEUE = `
  CREATE TABLE queue_entries (
    seq    INTEGER PRIMARY KEY,
    record TEXT NOT NULL CHECK (json_valid(record)),
    id     TEXT NOT NULL UNIQUE AS (record ->> 'id'),
    branch TEXT NOT NULL AS (record ->> 'branch'),
    state  TEXT NOT NULL AS (record ->> '$.standing.state')
  ) STRICT;
  CREATE INDEX queue_entries_by_branch ON queue_entries (branch);
  CREATE INDEX queue_entries_by_state ON queue_entries (state);
  CREATE INDEX queue_entries_with_chores ON queue_entries (seq) WHERE json_array_length(record, '$.chores') > 0;

  CREATE TABLE landings (
    seq    INTEGER PRIMARY KEY,
    record TEXT NOT NULL CHECK (json_valid(record)),
    id     TEXT NOT NULL UNIQUE AS (record ->> 'id')
  ) STRICT;
`;
