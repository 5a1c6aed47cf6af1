// What the server sends and the page shows. Names with underscores are those of the commands' `--json`.

import type { SessionSummary } from "../harness/api.d.ts";
import type { Stats } from "../harness/stats/stats.ts";
import type { IntentView } from "../intents/intent-view.ts";
import type { NumberedLogEntry } from "../intents/log/entry.ts";
import type { Provenance } from "../memory/control/provenance.ts";
import type { Episode } from "../memory/episodes/episode.ts";
import type { Exposure } from "../memory/episodes/feedback.ts";
import type { Item } from "../memory/sqlite/item-store.ts";
import type { SynthesisSpending } from "../memory/synthesis/spending.ts";
import type { Thread } from "../memory/threads/thread.ts";
import type { Concept } from "../registry/registry.ts";
import type { Job } from "../store/job-store.ts";
import type { Evidence, Message, Turn } from "../store/record.ts";

/** All that a page can watch. `session`, `thread` and `memory` take an id, and `concepts` a text to look for. */
export interface Views {
  project: { name: string };
  work: Some<WorkRow> & { counts: Record<"held" | "active" | "unmerged", number> };
  timeline: { lanes: Some<Lane>; log: Some<LogLine> };
  concepts: Some<Concept>;
  sessions: Some<SessionSummary>;
  session: {
    summary: SessionSummary;
    happenings: Some<Happening>;
    gates: Some<Evidence>;
    episodes: Some<Exposure>;
  };
  threads: Some<Pick<Thread, "id" | "state" | "objective" | "branch" | "updatedAt"> & { failures: number }>;
  thread: Thread & { episodes: Some<Episode> };
  memories: Some<Item>;
  memory: Omit<Provenance, "traces" | "shown"> & {
    traces: Some<Trace>;
    shown: Some<Provenance["shown"][number]>;
  };
  context: Some<Exposure>;
  jobs: Some<Job> & { failed: number };
  stats: Stats & { synthesis: SynthesisSpending };
}
export type Topic = keyof Views;

/** One server-sent event. `watch` is `TOPIC` or `TOPIC:ARGUMENT`, as it was asked for. */
export type Update = { watch: string; view: unknown } | { watch: string; error: string };

export type Override = "allow" | "replan" | "release";

/** As much of a list as is worth sending. */
export interface Some<T> {
  items: T[];
  hasMore: boolean;
}

export interface WorkRow extends IntentView {
  /** False for a teammate's, unless the token is an admin's. The master has the last word. */
  mayOverride: boolean;
}

export type LogLine = Omit<NumberedLogEntry, "detail" | "hash">;

/** One intent's life. */
export interface Lane {
  intent: string;
  /** Null if it has ended, and its plan is older than the entries that were read. */
  summary: string | null;
  who: string | null;
  spans: Span[];
}

export interface Span {
  state: "active" | "idle" | "held" | "unmerged";
  from: number;
  /** Null while it lasts. */
  to: number | null;
}

export type Happening =
  | { key: string; message: Message }
  | { key: string; turn: Omit<Turn, "replay" | "thinking">; isRunning: boolean };

export interface Trace {
  id: string;
  sessionId: string;
  heading: string;
  detail: string;
}
