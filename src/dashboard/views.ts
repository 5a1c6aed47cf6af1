// What the server sends and the page shows. Names with underscores are those of the commands' `--json`.

import type { SessionSummary } from "../harness/api.d.ts";
import type { Stats } from "../harness/stats/stats.ts";
import type { IntentView } from "../intents/intent-view.ts";
import type { NumberedLogEntry } from "../intents/log/entry.ts";
import type { MergeState } from "../intents/merge-state.ts";
import type { EntryView } from "../landing/queue/view.ts";
import type { Provenance } from "../memory/control/provenance.ts";
import type { Episode } from "../memory/episodes/episode.ts";
import type { EpisodeWithNotes } from "../memory/episodes/feedback.ts";
import type { Item } from "../memory/sqlite/item-store.ts";
import type { SynthesisSpending } from "../memory/synthesis/spending.ts";
import type { Thread } from "../memory/threads/thread.ts";
import type { Concept } from "../registry/registry.ts";
import type { Job } from "../store/job-store.ts";
import type { Evidence, RecordedStep, SessionMessage } from "../store/record.ts";
import type { LandRun } from "./lander.ts";

/**
 * All that a page can watch. `landing`, `session`, `thread` and `memory` take an id, `concepts` and `sessions` a text to
 * look for, and `stats` its command's filters as a query string.
 */
export interface Views {
  project: { name: string };
  work: PartialList<WorkRow> & {
    counts: Record<"held" | "active" | "unmerged", number>;
    queue: PartialList<EntryView>;
  };
  landing: LandRun;
  /** `earlier` has the entries of the lanes that are older than all of `log`. */
  timeline: { lanes: PartialList<Lane>; log: PartialList<LogLine>; earlier: LogLine[] };
  concepts: PartialList<ConceptRow>;
  sessions: PartialList<SessionSummary & { gates: keyof typeof GATE_MARKS | null }>;
  session: {
    summary: SessionSummary;
    /** What a command calls it, or a stage's pipeline. */
    name: string;
    threads: string[];
    happenings: PartialList<SessionEntry>;
    gates: PartialList<Evidence>;
    episodes: PartialList<EpisodeWithNotes>;
  };
  threads: PartialList<
    Pick<Thread, "id" | "state" | "objective" | "branch" | "updatedAt"> & { failures: number }
  >;
  thread: Thread & { episodes: PartialList<Episode> };
  memories: PartialList<Item>;
  memory: Omit<Provenance, "traces" | "shown"> & {
    traces: PartialList<TraceView>;
    shown: PartialList<Provenance["shown"][number]>;
  };
  context: PartialList<EpisodeWithNotes>;
  jobs: PartialList<Job> & { failed: number };
  /** `names` are the models and skills that can be filtered by. */
  stats: Stats & { synthesis: SynthesisSpending; names: Record<"model" | "skill", string[]> };
}
export type Topic = keyof Views;

/** One server-sent event. `watch` is `TOPIC` or `TOPIC:ARGUMENT`, as it was asked for. */
export type TopicUpdate = { watch: string; view: unknown } | { watch: string; error: string };

export type Override = "allow" | "replan" | "release";

/** As much of a list as is worth sending. */
export interface PartialList<T> {
  items: T[];
  hasMore: boolean;
}

export interface WorkRow extends IntentView, MergeState {
  /** Whether to show its buttons: not for a teammate's, unless the token is an admin's. The master still decides. */
  mayOverride: boolean;
  /** Whether it has finished work in this clone that is not in the queue. `tether land` still decides. */
  mayLand: boolean;
  replanEndsIt: boolean;
  /** The number of its conflicts, which may be more than are sent. */
  waitsFor: number;
  /** Sent back with an override, which the master refuses if the intent is in another by then. */
  situation: string;
}

export interface ConceptRow extends Pick<Concept, "name" | "kind" | "files"> {
  /** Its symbols that match the search. */
  matches: string[];
  /** Null while the master cannot say. */
  claimants: PartialList<
    Pick<IntentView, "id" | "state" | "summary" | "agent" | "developer" | "branch" | "worktree">
  > | null;
}

/** The marks of a session in which a gate has failed. */
export const GATE_MARKS = { failing: "gate failed", mended: "gate failed, then passed" };

export type LogLine = Omit<NumberedLogEntry, "detail" | "hash">;

/** One intent's row in the timeline: its states over time. */
export interface Lane {
  intent: string;
  /** Its plan's summary. Null if no entry has it. */
  summary: string | null;
  who: string | null;
  spans: LaneSpan[];
}

export interface LaneSpan {
  state: "active" | "idle" | "held" | "unmerged";
  from: number;
  /** The end, or null while the state lasts. */
  to: number | null;
}

/** One line of a session's record: a turn, or a message to the agent. */
export type SessionEntry =
  | { key: string; message: SessionMessage }
  | { key: string; turn: Omit<RecordedStep, "replay" | "thinking">; isRunning: boolean };

export interface TraceView {
  id: string;
  sessionId: string;
  heading: string;
  detail: string;
}
