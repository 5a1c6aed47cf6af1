// Qwen Code runs a call that tether has refused if a later hook asks the user about it, or if any hook has not ended
// after 60 s. It says nothing of that, so the sign that it has heeded a refusal is its next hook.
import type { TetherError } from "../../core/errors.ts";
import { MAIN_AGENT } from "../../session/checkpoints.ts";
import { guardFailure } from "../kit/launch-checks.ts";
import { AGENT } from "./settings.ts";

/** How long a call may go without that sign. The rest of the minute is for ending the process. */
const LIMIT_MS = 50_000;

const OVERDUE =
  "it was about to run a call that was not allowed, as it does after a minute in a PreToolUse hook or suspended. " +
  "It was stopped. Give any slow hook of yours a `timeout` below 50, and resume the conversation.";
const OVERRULED =
  "an extension's or a skill's PreToolUse hook offered to run a call that was refused, so it was stopped. " +
  "Turn that hook off, and resume the conversation.";
const IGNORED = "it ran a call that was refused, so it was stopped. Check `git status`, and your hooks.";

interface Hook {
  timestamp: number;
  agent_id?: string | undefined;
}

/** Stops Qwen Code before it runs a call that has not been allowed. */
export class Refusals {
  private readonly fail: (why: string) => void;
  private readonly refusedIds = new Set<string>();
  /** By subagent, or for the main agent: the call that it is in, and when it was last allowed one. */
  private readonly watched = new Map<string, { timer: NodeJS.Timeout; isRefused: boolean }>();
  private readonly allowedAt = new Map<string, number>();

  constructor(fail: (failure: TetherError) => void) {
    this.fail = (why) => fail(guardFailure(AGENT, why));
  }

  /** A call's hook has come. `isCancelled` tells of a subagent that was ended meanwhile, and so sends no more hooks. */
  watch(hook: Hook, isCancelled: () => boolean): void {
    // Calls overlap only if Qwen Code takes them all for reads, and its next hook then waits for the slowest.
    if (hook.timestamp < (this.allowedAt.get(authorOf(hook)) ?? 0)) return;
    const timer = setTimeout(
      () => isCancelled() || this.fail(OVERDUE),
      Math.max(0, hook.timestamp + LIMIT_MS - Date.now()),
    );
    this.watched.set(authorOf(hook), { timer, isRefused: false });
  }

  allowed(hook: Hook): void {
    this.movedOn(hook);
    this.allowedAt.set(authorOf(hook), Date.now());
  }

  refused(hook: Hook, id: string): void {
    this.refusedIds.add(id);
    const call = this.watched.get(authorOf(hook));
    if (call) call.isRefused = true;
  }

  movedOn(hook: Hook): void {
    clearTimeout(this.watched.get(authorOf(hook))?.timer);
    this.watched.delete(authorOf(hook));
  }

  userAsked(hook: Hook): void {
    if (this.watched.get(authorOf(hook))?.isRefused) this.fail(OVERRULED);
  }

  callEnded(id: string, hasRun: boolean): void {
    if (this.refusedIds.delete(id) && hasRun) this.fail(IGNORED);
  }

  close(): void {
    for (const { timer } of this.watched.values()) clearTimeout(timer);
  }
}

function authorOf({ agent_id }: Hook): string {
  return agent_id ?? MAIN_AGENT;
}
