// Gathering all that `status` shows.
import type { SessionSummary } from "../../../harness/api.d.ts";
import { nameForSession } from "../../../harness/session-names.ts";
import { summaryOf } from "../../../harness/summary.ts";
import type { Intent } from "../../../intents/intent.ts";
import { type IntentView, viewOf } from "../../../intents/intent-view.ts";
import { type MergeState, NO_MERGE_STATE } from "../../../intents/merge-state.ts";
import { placesOf } from "../../../intents/work-places.ts";
import { type EntryView, viewQueue } from "../../../landing/queue/view.ts";
import { askMergeStates } from "../../../protocol/work-requests.ts";
import { isUnfinished, type SessionRecord } from "../../../store/record.ts";
import { knownAgents } from "../../known-agents.ts";
import { intentsOf, type Sources } from "../../names/intents.ts";
import { branchOfSession, sessionsOf } from "../../names/recorded.ts";
import { isAt, type Scope } from "./scope.ts";

const MERGE_STATES_PATIENCE_MS = 10_000;

export type WorkView = IntentView & MergeState;

export interface Work {
  intent: Intent;
  view: WorkView;
}

export interface Status {
  scope: Scope;
  master: { pid: number; version: string };
  team: { url: string; repository: string } | null;
  work: Work[];
  /** All the live and unmerged intents, in the scope or not. */
  counted: Intent[];
  sessions: { summary: SessionSummary; name: string; branch: string | undefined }[];
  queue: EntryView[];
}

export async function readStatus(sources: Sources, scope: Scope, all: boolean): Promise<Status> {
  const { master, records, counted } = sources;
  const { process: daemon, version } = await master.connect();
  const intents = await intentsIn(sources, scope, all);
  const hasWork = intents.some((intent) => placesOf(intent).length > 0);
  const states = hasWork ? await askMergeStates(master, MERGE_STATES_PATIENCE_MS) : undefined;
  const landedSince = scope.kind === "work" || all ? 0 : Number.POSITIVE_INFINITY;
  const queue = await viewQueue(records, { intents, agents: knownAgents, landedSince });
  const isInScope = (entry: EntryView): boolean =>
    scope.kind === "all" || intents.some(({ id }) => entry.intents.includes(id));
  return {
    scope,
    master: { pid: daemon.pid, version },
    team: master.team ? { url: master.team.url, repository: master.team.repository } : null,
    work: intents.map((intent) => ({
      intent,
      view: { ...viewOf(intent), ...(states?.get(intent.id) ?? NO_MERGE_STATE) },
    })),
    counted,
    sessions: sessionsIn(sources, scope).map((session) => ({
      summary: summaryOf(records.sessions, session),
      name: nameForSession(records, session),
      branch: branchOfSession(records, session),
    })),
    queue: queue.filter(isInScope),
  };
}

/** These names are public: add to them, and never change one. */
export function jsonOf({ master, team, work, sessions, queue }: Status): object {
  return {
    master,
    team,
    intents: work.map(({ view }) => view),
    sessions: sessions.map(({ summary }) => summary),
    queue,
  };
}

async function intentsIn(sources: Sources, scope: Scope, all: boolean): Promise<Intent[]> {
  if (scope.kind === "work") return intentsOf(sources, scope.meaning, all);
  const intents = all ? await sources.master.request("status", { all }) : sources.counted;
  return scope.kind === "path" ? intents.filter((intent) => isAt(intent, scope)) : intents;
}

/** A wrapped command is shown by its intent alone, unless its session is what was asked for or it has no plan yet. */
function sessionsIn({ records, counted }: Sources, scope: Scope): SessionRecord[] {
  if (scope.kind === "path") return [];
  if (scope.kind === "all") return records.sessions.unfinished().filter(({ kind }) => kind !== "wrap");
  const { meaning } = scope;
  const isShownByIntent = ({ id, kind }: SessionRecord): boolean =>
    kind === "wrap" && counted.some(({ session }) => session === id);
  return sessionsOf(records, meaning).filter(
    (session) =>
      session.id === meaning.id ||
      (meaning.kind !== "intent" && isUnfinished(session) && !isShownByIntent(session)),
  );
}
