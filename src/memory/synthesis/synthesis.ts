// What both stages of synthesis work with.
import type { SessionRecord } from "../../store/record.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Provider } from "./provider.ts";

/** Runs the writes in one transaction, or throws if the job is no longer this worker's. */
export type CommitWrites = (write: () => void) => void;

export interface Synthesis {
  database: Database;
  session: SessionRecord;
  /** The `commit` of a memory that is about these files. */
  basisOf(files: string[]): string | null;
  provider: Provider;
  commit: CommitWrites;
}
