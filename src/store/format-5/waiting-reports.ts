/** The reports that an outage has kept from a team master, in the order in which they were made. */
export const WAITING_REPORTS = `
  CREATE TABLE waiting_reports (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    url        TEXT NOT NULL,
    repository TEXT NOT NULL,
    move       TEXT NOT NULL,
    params     TEXT NOT NULL,
    kept_at    INTEGER NOT NULL
  ) STRICT;
`;
