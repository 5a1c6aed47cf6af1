/**
 * The log stays append-only, except that an entry's words may be blanked. Of a note that was shown and then
 * forgotten, its episode keeps only a count.
 */
export const FORGETTING = `
  CREATE TRIGGER log_is_not_updated BEFORE UPDATE ON log
    WHEN NEW.message IS NOT '[forgotten]'
      OR (NEW.seq, NEW.at, NEW.intent, NEW.event, NEW.actor, NEW.state, NEW.who, NEW.hash)
        IS NOT (OLD.seq, OLD.at, OLD.intent, OLD.event, OLD.actor, OLD.state, OLD.who, OLD.hash)
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

  ALTER TABLE episodes ADD COLUMN forgotten_notes INTEGER NOT NULL DEFAULT 0;
  CREATE TRIGGER forgotten_notes_are_counted AFTER DELETE ON shown
    BEGIN UPDATE episodes SET forgotten_notes = forgotten_notes + 1 WHERE id = OLD.episode_id; END;
`;
