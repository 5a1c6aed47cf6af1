// Pins and notes, and their search indexes.

/** The SQL condition for a note that may be sent with a prompt. */
export const RECALLABLE = "kind <> 'output' AND (kind <> 'pin' OR scope = '__project__')";

/** The query for a note's indexed terms. It gives no row for a note that is never recalled. */
export function recallableTerms(id: string): string {
  return `SELECT rowid, key, text, files FROM note_terms
    WHERE rowid = (SELECT id FROM notes WHERE id = ${id} AND ${RECALLABLE})`;
}

export const NOTES = `
  CREATE TABLE pins (
    scope TEXT NOT NULL,
    key   TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (scope, key)
  ) STRICT;

  CREATE TABLE notes (
    id     INTEGER PRIMARY KEY,
    kind   TEXT NOT NULL,
    scope  TEXT NOT NULL,
    slot   TEXT NOT NULL, -- A note replaces the one of its kind and scope in the same slot.
    step   INTEGER,
    at     INTEGER NOT NULL,
    key    TEXT NOT NULL,
    text   TEXT NOT NULL,
    files  TEXT NOT NULL DEFAULT '[]' CHECK (json_valid(files)),
    UNIQUE (scope, kind, slot)
  ) STRICT;
  CREATE VIRTUAL TABLE note_terms USING fts5 (key, text, files, tokenize = 'ascii');

  -- The same terms, of only the notes that may come back with a prompt. Outputs would far outnumber those.
  CREATE INDEX recallable_notes ON notes (id) WHERE ${RECALLABLE};
  CREATE VIRTUAL TABLE recall_terms USING fts5 (key, text, files, tokenize = 'ascii', content = '');
  INSERT INTO recall_terms (recall_terms, rank) VALUES ('secure-delete', 1);
  CREATE VIRTUAL TABLE recall_vocabulary USING fts5vocab (recall_terms, row);

  CREATE TRIGGER notes_leave_the_index BEFORE DELETE ON notes BEGIN
    INSERT INTO recall_terms (recall_terms, rowid, key, text, files)
      SELECT 'delete', * FROM (${recallableTerms("old.id")});
    DELETE FROM note_terms WHERE rowid = old.id;
  END;
  CREATE TRIGGER pins_leave_the_notes AFTER DELETE ON pins
    BEGIN DELETE FROM notes WHERE scope = old.scope AND kind = 'pin' AND slot = old.key; END;
`;
