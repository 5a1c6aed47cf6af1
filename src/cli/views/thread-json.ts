// A thread as --json gives it.
import type { Episode } from "../../memory/episodes/episode.ts";
import type { Thread } from "../../memory/threads/thread.ts";

export function threadJson(thread: Thread): object {
  const { id, version, state, objective, requirements, branch, worktree, files, sessions, intents } = thread;
  return {
    ...{ id, version, state, objective, requirements, branch, worktree },
    steps: thread.steps.map((step) => ({
      ...step,
      verification: step.verification && withIsoTime(step.verification),
    })),
    verification: thread.verification && withIsoTime(thread.verification),
    decisions: thread.decisions.map(withSessionAndTime),
    failures: thread.failures.map(({ resolvedAt, ...rest }) => ({
      ...withSessionAndTime(rest),
      resolved_at: isoTimeOf(resolvedAt),
    })),
    evidence: thread.evidence.map(({ exitCode, ...rest }) => ({
      ...withSessionAndTime(rest),
      exit_code: exitCode,
    })),
    transitions: thread.transitions.map(withIsoTime),
    checkpoints: thread.checkpoints.map(withSessionAndTime),
    handoffs: thread.handoffs.map(withSessionAndTime),
    ...{ files, sessions, intents },
    created_at: isoTimeOf(thread.createdAt),
    updated_at: isoTimeOf(thread.updatedAt),
  };
}

export function episodeJson({ id, sessionId, prompt, outcome, reason, startedAt, endedAt }: Episode): object {
  return {
    id,
    session: sessionId,
    prompt,
    outcome,
    reason,
    started_at: isoTimeOf(startedAt),
    ended_at: isoTimeOf(endedAt),
  };
}

function withSessionAndTime({ sessionId, ...entry }: { sessionId: string | null; at: number }): object {
  return { ...withIsoTime(entry), session: sessionId };
}

function withIsoTime(entry: { at: number }): object {
  return { ...entry, at: isoTimeOf(entry.at) };
}

function isoTimeOf(at: number | null): string | null {
  return at === null ? null : new Date(at).toISOString();
}
