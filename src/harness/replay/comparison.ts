// What a run and its replay are compared by.
import { FRICTION, type SessionRecord } from "../../store/record.ts";
import type { SessionStore } from "../../store/session-store.ts";
import { records } from "../../system/git/git.ts";
import { withScratchStore } from "../../system/git/scratch-store.ts";
import type { SessionSummary } from "../api.d.ts";
import { type FrictionCounts, noFriction } from "../stats/friction.ts";
import { summaryOf } from "../summary.ts";

/** One of the two, as `--json` has it. These names are public: add to them, and never change one. */
export interface ComparedRun extends SessionSummary {
  /** A pipeline's are those of its stages. */
  models: string[];
  /** How the last gate ended. Null if none ran. */
  gates: "passed" | "failed" | null;
  friction: FrictionCounts;
  /** The answers and corrections that its user sent. */
  messages: number;
  duration_ms: number;
  /** Null if they are not known. */
  changed_files: string[] | null;
}

export function comparedRun(sessions: SessionStore, id: string, changedFiles: string[] | null): ComparedRun {
  const { turns } = sessions;
  const session = sessions.get(id);
  const parts: SessionRecord[] = [session, ...sessions.stagesOf(id)];
  const steps = parts.flatMap((part) => turns.of(part.id));
  const friction = noFriction();
  for (const kind of FRICTION) friction[kind] = steps.filter(({ eventType }) => eventType === kind).length;
  const gate = parts.flatMap((part) => turns.evidenceOf(part.id)).at(-1);
  const told = parts.flatMap((part) => turns.messagesOf(part.id));
  return {
    ...summaryOf(sessions, session),
    models: [...new Set(parts.flatMap(({ model }) => model ?? []))],
    gates: gate ? (gate.outcome === "passed" ? "passed" : "failed") : null,
    friction,
    messages: told.filter(({ kind }) => kind === "answer" || kind === "correction").length,
    duration_ms: Math.max(0, session.updatedAt - session.createdAt),
    changed_files: changedFiles,
  };
}

/** Runs `work`, and returns the files that differ after it. Null if git cannot say, as when the worktree has gone. */
export function filesChangedBy(
  gitFolder: string,
  worktree: string,
  work: () => Promise<void>,
): Promise<string[] | null> {
  return withScratchStore(gitFolder, async (scratch) => {
    const look = (): Promise<string | null> =>
      scratch.commit({ worktree, files: [], withOtherDirtyFiles: true }).catch(() => null);
    const before = await look();
    await work();
    const after = await look();
    if (!before || !after) return null;
    return records(await scratch.output(worktree, ["diff-tree", "-r", "--name-only", "-z", before, after]));
  });
}
