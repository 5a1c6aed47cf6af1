import { type DeclaredConcept, declaredConceptSchema } from "../../intents/claim.ts";
import type { Database } from "../../store/sqlite.ts";

/** The concepts from `tether concepts add`. They belong to the clone, whichever master it uses. */
export interface ConceptStore {
  all(): DeclaredConcept[];
  /** Saves a concept, in place of any of the same name. */
  declare(concept: DeclaredConcept): void;
  /** Removes a concept, and returns whether there was one. */
  remove(name: string): boolean;
}

export function conceptStore(database: Database): ConceptStore {
  const select = database.prepare<[], { name: string; targets: string }>(
    "SELECT * FROM concepts ORDER BY name",
  );
  const save = database.prepare(`
    INSERT INTO concepts (name, targets) VALUES (:name, :targets)
    ON CONFLICT (name) DO UPDATE SET targets = :targets`);
  const remove = database.prepare("DELETE FROM concepts WHERE name = ?");
  return {
    all: () =>
      select
        .all()
        .map(({ name, targets }) => declaredConceptSchema.parse({ name, targets: JSON.parse(targets) })),
    declare: ({ name, targets }) => void save.run({ name, targets: JSON.stringify(targets) }),
    remove: (name) => remove.run(name).changes > 0,
  };
}
