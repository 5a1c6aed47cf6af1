import { isUnderWay, type SessionRecord } from "../store/record.ts";
import type { SessionStore } from "../store/session-store.ts";
import type { SessionSummary } from "./api.d.ts";

/** A session in `--json` output and in the library. These names are public: add to them, and never change one. */
export function summaryOf(sessions: SessionStore, session: SessionRecord): SessionSummary {
  const { id, kind, agent, state, goal, model, skill, result, failure, stage, worktree } = session;
  const { steps, inputTokens, outputTokens } = sessions.turns.totalsOf(id);
  const subagent = sessions.subagents.find(id);
  return {
    id,
    kind,
    agent,
    state,
    goal,
    model,
    skill,
    result: state === "COMPLETED" ? result : null,
    question: state === "WAITING_INPUT" ? result : null,
    error: state === "FAILED" ? result : null,
    failure,
    steps,
    tokens: { input: inputTokens, output: outputTokens },
    root: session.rootId,
    stage,
    stages: kind === "pipeline" ? sessions.stagesOf(id).map((each) => summaryOf(sessions, each)) : [],
    parent: subagent?.parentId ?? null,
    subagents: sessions.subagents.of(id).map(({ id, name, standing, branch }) => {
      return { id, name, state: sessions.get(id).state, standing, branch };
    }),
    worktree,
    pid: isUnderWay(session) ? session.owner.pid : null,
    created_at: new Date(session.createdAt).toISOString(),
    updated_at: new Date(session.updatedAt).toISOString(),
  };
}
