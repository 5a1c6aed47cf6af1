import { ExitCode, TetherError } from "../../core/errors.ts";
import type { AgentLaunch } from "./profile.ts";

export function transcriptTimedOut(timeoutMs: number): TetherError {
  return new TetherError(
    `the agent's transcript did not appear within ${timeoutMs / 1000} s, so it was stopped. ` +
      "Check that it runs without `tether wrap`, or raise TETHER_TRANSCRIPT_TIMEOUT_SECS.",
    ExitCode.transcriptTimeout,
  );
}

/** Ends a run whose transcript does not appear in time. It is started and met once each. */
export class TranscriptDeadline {
  private readonly launch: Pick<AgentLaunch, "session" | "transcriptTimeoutMs">;
  private timer: NodeJS.Timeout | undefined;
  private met = false;

  constructor(launch: Pick<AgentLaunch, "session" | "transcriptTimeoutMs">) {
    this.launch = launch;
  }

  start(): void {
    if (this.met) return;
    const { session, transcriptTimeoutMs } = this.launch;
    this.timer ??= setTimeout(
      () => session.fail(transcriptTimedOut(transcriptTimeoutMs)),
      transcriptTimeoutMs,
    );
  }

  meet(): void {
    this.met = true;
    clearTimeout(this.timer);
  }
}
