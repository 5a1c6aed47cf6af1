/** Each intent's footprints, in order. They are apart from its record, so that an edit rewrites only its own file's. */
export const FOOTPRINTS = `
  CREATE TABLE footprints (
    seq    INTEGER PRIMARY KEY,
    intent TEXT NOT NULL REFERENCES intents (id),
    record TEXT NOT NULL CHECK (json_valid(record))
  ) STRICT;
  CREATE INDEX footprints_by_intent ON footprints (intent);

  INSERT INTO footprints (intent, record)
    SELECT intents.id, value FROM intents, json_each(record, '$.footprints') ORDER BY intents.rowid, key;
  UPDATE intents SET record = json_remove(record, '$.footprints') WHERE json_array_length(record, '$.footprints') > 0;
`;
