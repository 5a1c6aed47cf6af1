export const SYNTHESIS = `
  CREATE TABLE synthesis_calls (
    id            INTEGER PRIMARY KEY,
    at            INTEGER NOT NULL,
    provider      TEXT NOT NULL,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0
  ) STRICT;
`;
