// Pairs each call with its result, for memory.
import type { FinishedCall } from "../../memory/episodes/capture.ts";
import { pathWithin } from "../../system/paths.ts";
import { planPrintedBy } from "../admission/plan-sightings.ts";
import type { EventOf } from "./events.ts";
import { MOST_OPEN_STEPS } from "./steps.ts";

export class ToolUses {
  private readonly worktree: string;
  private readonly calls = new Map<string, Pick<FinishedCall, "cmd" | "shell" | "read" | "modified">>();

  constructor(worktree: string) {
    this.worktree = worktree;
  }

  call({ callId, action }: EventOf<"call">, cmd: string): void {
    // Memory is told of a plan once it is accepted, and not of the command that printed it.
    if (action.kind === "shell" && planPrintedBy({ ...action, cwd: this.worktree })) return;
    const paths =
      "paths" in action ? action.paths.flatMap((path) => pathWithin(this.worktree, path) || []) : [];
    const [read, modified] = action.kind === "view" ? [paths, []] : [[], paths];
    this.calls.set(callId, {
      cmd,
      read,
      modified,
      shell: action.kind === "shell" ? action.command : undefined,
    });
    const [oldest = ""] = this.calls.keys();
    if (this.calls.size > MOST_OPEN_STEPS) this.calls.delete(oldest);
  }

  /** The call with its result. Nothing if the call is unknown, or has had a result. */
  answer({ callId: id, at, outcome, output, failedByExit }: EventOf<"result">): FinishedCall | undefined {
    const call = this.calls.get(id);
    this.calls.delete(id);
    const failed = outcome !== "ok";
    const files = failed && { read: [], modified: [] };
    return call && { ...call, ...files, id, at, output, failed, failedByExit };
  }
}
