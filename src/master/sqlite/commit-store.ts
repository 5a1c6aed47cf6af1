import type { Database } from "../../store/sqlite.ts";

const MOST_COMMITS = 1000;

export interface CommitAuthor {
  intent: string;
  session: string;
}

/** Who made the latest commits. git cannot say, as every agent commits in its user's name. */
export interface CommitStore {
  add(id: string, checkout: string, author: CommitAuthor): void;
  authorOf(id: string, checkout: string): CommitAuthor | undefined;
}

export function commitStore(database: Database): CommitStore {
  const insert = database.prepare(
    "INSERT OR REPLACE INTO commits VALUES (:id, :checkout, :intent, :session)",
  );
  const prune = database.prepare("DELETE FROM commits WHERE rowid <= last_insert_rowid() - ?");
  const select = database.prepare<[string, string], CommitAuthor>(
    "SELECT intent, session FROM commits WHERE id = ? AND checkout = ?",
  );
  return {
    add: database.transaction((id: string, checkout: string, { intent, session }: CommitAuthor) => {
      insert.run({ id, checkout, intent, session });
      prune.run(MOST_COMMITS);
    }),
    authorOf: (id, checkout) => select.get(id, checkout),
  };
}
