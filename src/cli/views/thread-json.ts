// A thread as --json gives it.
import type { Episode } from "../../memory/episodes/episode.ts";
import type { Thread } from "../../memory/threads/thread.ts";

export function threadView(thread: Thread): object {
  const { id, version, state, objective, requirements, branch, worktree, files, sessions, intents } = thread;
  return {
    ...{ id, version, state, objective, requirements, branch, worktree },
    steps: thread.steps.map((step) => ({
      ...step,
      verification: step.verification && dated(step.verification),
    })),
    verification: thread.verification && dated(thread.verification),
    decisions: thread.decisions.map(signed),
    failures: thread.failures.map(({ resolvedAt, ...rest }) => ({
      ...signed(rest),
      resolved_at: timeOf(resolvedAt),
    })),
    evidence: thread.evidence.map(({ exitCode, ...rest }) => ({ ...signed(rest), exit_code: exitCode })),
    transitions: thread.transitions.map(dated),
    checkpoints: thread.checkpoints.map(signed),
    handoffs: thread.handoffs.map(signed),
    ...{ files, sessions, intents },
    created_at: timeOf(thread.createdAt),
    updated_at: timeOf(thread.updatedAt),
  };
}

export function episodeView({ id, sessionId, prompt, outcome, reason, startedAt, endedAt }: Episode): object {
  return {
    id,
    session: sessionId,
    prompt,
    outcome,
    reason,
    started_at: timeOf(startedAt),
    ended_at: timeOf(endedAt),
  };
}

function signed({ sessionId, ...entry }: { sessionId: string | null; at: number }): object {
  return { ...dated(entry), session: sessionId };
}

function dated(entry: { at: number }): object {
  return { ...entry, at: timeOf(entry.at) };
}

function timeOf(at: number | null): string | null {
  return at === null ? null : new Date(at).toISOString();
}
