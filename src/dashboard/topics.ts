// The table of what a page can watch: how each view is read, and how often.
import { basename } from "node:path";
import { mainCheckout } from "../system/workspace.ts";
import type { Sources } from "./sources.ts";
import { readConcepts } from "./topics/concepts.ts";
import { readContext, readMemories, readMemory, readThread, readThreads } from "./topics/memory.ts";
import { readJobs, readSession, readSessions, readStats } from "./topics/sessions.ts";
import { readTimeline } from "./topics/timeline.ts";
import { readWork } from "./topics/work.ts";
import type { Topic, Views } from "./views.ts";

interface Reader<View> {
  read(sources: Sources, argument: string): View | Promise<View>;
  /** The longest time between reads. A view is also read at every commit to this clone's database. */
  everyMs: number;
  ignoresCommits?: true;
}

/** Views from the master are polled, as a teammate's work commits nothing to this clone's database. */
const FROM_MASTER = { everyMs: 2000 };
/** Local views are polled too, as a process that is killed commits nothing. */
const LOCAL = { everyMs: 5000 };
const FROM_FILES = { everyMs: 10_000, ignoresCommits: true } as const;

export const TOPICS: { [T in Topic]: Reader<Views[T]> } = {
  project: { ...FROM_FILES, read: ({ workspace }) => ({ name: basename(mainCheckout(workspace)) }) },
  work: { ...FROM_MASTER, read: readWork },
  landing: { ...LOCAL, read: ({ lander }, id) => lander.runOf(id) },
  timeline: { ...FROM_MASTER, read: readTimeline },
  concepts: { ...FROM_MASTER, read: readConcepts },
  sessions: { ...LOCAL, read: readSessions },
  session: { ...LOCAL, read: readSession },
  threads: { ...LOCAL, read: readThreads },
  thread: { ...LOCAL, read: readThread },
  memories: { ...LOCAL, read: readMemories },
  memory: { ...LOCAL, read: readMemory },
  context: { ...LOCAL, read: readContext },
  jobs: { ...LOCAL, read: readJobs },
  stats: { ...LOCAL, read: readStats },
};
