// From a run or a pipeline to a stored replay of it.
import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { TetherError } from "../../core/errors.ts";
import type { SessionRecord } from "../../store/record.ts";
import { WAY_ROUND } from "../../system/sandbox/sandbox.ts";
import type { HarnessJob } from "../job.ts";
import type { Records } from "../records.ts";
import type { PipelineSpec, RunSpec } from "../spec.ts";
import { createRoot, openRunContext } from "../start.ts";
import { moved } from "./terms.ts";

/** `worktree` has the original's starting tree. */
export async function startReplay(
  records: Records,
  original: SessionRecord,
  spec: RunSpec | PipelineSpec,
  worktree: string,
): Promise<HarnessJob> {
  const { id, kind, goal, skill } = original;
  const cwd = join(worktree, relative(original.worktree, original.cwd));
  // Git keeps no empty folder.
  mkdirSync(cwd, { recursive: true });
  const model = kind === "run" ? (spec.model ?? null) : null;
  const session = { kind, goal, skill, model, spec: moved(spec, original.worktree, worktree) };
  const job = await createRoot(await openRunContext(records, cwd), session).catch(withNoWayRound);

  // Memory would now tell it of the original's own work, so it gets what the original was told.
  const { turns } = records.sessions;
  for (const { kind, text, afterStep } of turns.messagesOf(id))
    if (afterStep === 0 && (kind === "notes" || kind === "news")) turns.tell(job.root.id, kind, text, 0);
  return job;
}

/** A run may do without a sandbox that cannot start, and a replay may not. */
function withNoWayRound(error: unknown): never {
  if (!(error instanceof TetherError) || !error.message.includes(WAY_ROUND)) throw error;
  throw new TetherError(`${error.message.split(WAY_ROUND)[0]}A replay always runs in one.`, error.exitCode);
}
