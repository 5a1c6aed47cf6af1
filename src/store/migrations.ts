// The database's formats. A file's `user_version` is its format, or 0 while it is empty.
import { CONCEPTS, INTENTS, KEPT_MARKS, LOG, TEAM_COPIES } from "./format-4/coordination.ts";
import { EPISODES, EVENTS, THREADS } from "./format-4/episodes.ts";
import { JOBS, MEMORIES, SYNTHESIS } from "./format-4/memories.ts";
import { NOTES } from "./format-4/notes.ts";
import { SESSIONS } from "./format-4/sessions.ts";
import { COMMITS } from "./format-5/commits.ts";
import { FOOTPRINTS } from "./format-5/footprints.ts";
import { FORGETTING } from "./format-5/forgetting.ts";
import { LOG_OF_BRANCHES } from "./format-5/log-of-branches.ts";
import { QUEUE } from "./format-5/queue.ts";
import { SNAPSHOTS } from "./format-5/snapshots.ts";
import { SUBAGENTS } from "./format-5/subagents.ts";
import { SYNCS } from "./format-5/syncs.ts";
import { WAITING_REPORTS } from "./format-5/waiting-reports.ts";
import type { Database } from "./sqlite.ts";

/** The format of the first release. No release wrote a lower one. */
export const FIRST_FORMAT = 4;

/** The SQL that makes an empty file a database of the first format. It is released, so it is never edited. */
export const FIRST_SCHEMA = [
  ...[INTENTS, LOG, CONCEPTS, KEPT_MARKS, TEAM_COPIES],
  ...[SESSIONS, NOTES, THREADS, EPISODES, EVENTS, MEMORIES, JOBS, SYNTHESIS],
].join("");

/**
 * The steps from each format to the next: the first leads from format 4 to 5. To change the database, append a step,
 * and add a dump of the new format to fixtures/database. A released step is never edited.
 *
 * A change to the schema of `intents.record` needs a step too, even if its new fields have defaults and nothing
 * needs rewriting, because an older release would drop them.
 */
export const MIGRATIONS: readonly (string | ((database: Database) => void))[] = [
  // Format 5.
  [
    SNAPSHOTS,
    LOG_OF_BRANCHES,
    FORGETTING,
    WAITING_REPORTS,
    COMMITS,
    SYNCS,
    QUEUE,
    FOOTPRINTS,
    SUBAGENTS,
  ].join(""),
];
