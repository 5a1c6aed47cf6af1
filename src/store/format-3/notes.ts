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
  CREATE TRIGGER notes_leave_the_index AFTER DELETE ON notes
    BEGIN DELETE FROM note_terms WHERE rowid = old.id; END;
  CREATE TRIGGER pins_leave_the_notes AFTER DELETE ON pins
    BEGIN DELETE FROM notes WHERE scope = old.scope AND kind = 'pin' AND slot = old.key; END;
`;
