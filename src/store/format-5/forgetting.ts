/** The log stays append-only, except that an entry's words may be blanked. */
export const FORGETTING = `
  CREATE TRIGGER log_is_not_updated BEFORE UPDATE ON log
    WHEN NEW.message IS NOT '[forgotten]'
      OR (NEW.seq, NEW.at, NEW.intent, NEW.event, NEW.actor, NEW.state, NEW.who, NEW.hash)
        IS NOT (OLD.seq, OLD.at, OLD.intent, OLD.event, OLD.actor, OLD.state, OLD.who, OLD.hash)
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
`;
