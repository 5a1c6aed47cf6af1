/** Which intent made each of the latest commits, and in which checkout. */
export const COMMITS = `
  CREATE TABLE commits (
    id       TEXT PRIMARY KEY,
    checkout TEXT NOT NULL,
    intent   TEXT NOT NULL,
    session  TEXT NOT NULL
  ) STRICT;
`;
