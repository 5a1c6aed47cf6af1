// The views of sessions, and of what they cost.

import { basename } from "node:path";
import { TetherError } from "../../core/errors.ts";
import { nameForSession } from "../../harness/session-names.ts";
import { gatherStats } from "../../harness/stats/stats.ts";
import { StatsStore } from "../../harness/stats/stats-store.ts";
import { summaryOf } from "../../harness/summary.ts";
import { episodesNamed } from "../../memory/episodes/feedback.ts";
import { ThreadStore } from "../../memory/sqlite/thread-store.ts";
import { spendingOf } from "../../memory/synthesis/spending.ts";
import { JobStore } from "../../store/job-store.ts";
import type { RecordedStep, SessionMessage, SessionRecord } from "../../store/record.ts";
import type { SessionStore } from "../../store/session-store.ts";
import { loadUserSettings } from "../../system/settings/settings.ts";
import type { Sources } from "../sources.ts";
import { GATE_MARKS, type SessionEntry, type Views } from "../views.ts";
import { first, last, MOST_PARTS, MOST_ROWS } from "./bounds.ts";

/** The latest sessions that have every word of the filter, in any order and case. */
export function readSessions({ sessions }: Sources, filter: string): Views["sessions"] {
  const words = filter.toLowerCase().match(/\S+/g) ?? [];
  const failedGates = sessions.turns.failedGates();
  const isWanted = ({ id, goal, kind, agent, model, skill, state, worktree }: SessionRecord): boolean => {
    const gates = failedGates.get(id);
    const facts = [goal, kind, agent, model, skill, state, basename(worktree), gates && GATE_MARKS[gates]];
    const text = facts.join(" ").toLowerCase();
    return words.every((word) => text.includes(word) || (word.length > 3 && id.startsWith(word)));
  };
  const latest = sessions.list(words.length > 0 ? Number.MAX_SAFE_INTEGER : MOST_ROWS + 1);
  const { items, hasMore } = first(latest.filter(isWanted));
  return {
    items: items.map((each) => ({ ...summaryOf(sessions, each), gates: failedGates.get(each.id) ?? null })),
    hasMore,
  };
}

export function readSession({ database, sessions }: Sources, id: string): Views["session"] {
  const session = sessions.get(id);
  return {
    summary: summaryOf(sessions, session),
    name: nameForSession({ database, sessions }, session),
    threads: new ThreadStore(database).idsOfSession(session.id),
    happenings: last(entriesOf(sessions, session)),
    gates: last(sessions.turns.evidenceOf(session.id), MOST_PARTS),
    episodes: last(episodesNamed(database, session.id), MOST_PARTS),
  };
}

export function readJobs({ database }: Sources): Views["jobs"] {
  const jobs = new JobStore(database);
  const failed = jobs.list(["failed"]);
  return { ...first([...failed, ...jobs.list(["queued", "running"])]), failed: failed.length };
}

export async function readStats(sources: Sources, query: string): Promise<Views["stats"]> {
  const { model, skill, limit } = Object.fromEntries(new URLSearchParams(query));
  if (limit !== undefined && !/^[1-9]\d{0,8}$/.test(limit))
    throw new TetherError(`"${limit}" is no number of runs. Give a whole number above 0.`);
  const filter = { model, skill, limit: limit === undefined ? undefined : Number(limit) };
  const synthesis = spendingOf(sources.database, await loadUserSettings(), Date.now());
  const store = new StatsStore(sources.database, {});
  const names = { model: store.namesOf("model"), skill: store.namesOf("skill") };
  return { ...gatherStats(sources, filter, Date.now()), synthesis, names };
}

function entriesOf({ turns }: SessionStore, { id, doing }: SessionRecord): SessionEntry[] {
  const ofTurn = (
    { replay: _replay, thinking: _thinking, ...turn }: RecordedStep,
    isRunning: boolean,
  ): SessionEntry => ({
    key: `turn ${turn.step}`,
    turn,
    isRunning,
  });
  const ofMessage = (message: SessionMessage, index: number): SessionEntry => ({
    key: `message ${index}`,
    message,
  });
  const positionOf = (entry: SessionEntry): number =>
    "turn" in entry ? entry.turn.step : (entry.message.afterStep ?? Number.MAX_SAFE_INTEGER);
  // The sort is stable, so a message stays behind the step that it came after.
  return [
    ...turns
      .of(id)
      .filter(({ step }) => step !== doing?.step)
      .map((turn) => ofTurn(turn, false)),
    ...(doing ? [ofTurn(doing, true)] : []),
    ...turns.messagesOf(id).map(ofMessage),
  ].sort((a, b) => positionOf(a) - positionOf(b));
}
