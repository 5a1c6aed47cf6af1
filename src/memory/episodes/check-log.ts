// The gates, tests, builds and linters that have run in one episode.
import { checkIn } from "./checks.ts";

export interface CommandResult {
  command: string;
  /** When it ended. */
  at: number;
  /** A command that is `not run` was refused or cut short. */
  status: "passed" | "failed" | "not run";
  output: string;
}

export class CheckLog {
  /**
   * Whether each check passed. One that ran before anything was changed says nothing about the episode, and is left
   * out.
   */
  readonly onChanges: boolean[] = [];
  private changedAt = Number.POSITIVE_INFINITY;
  private last: { command: string; startedAt: number; result?: CommandResult } | undefined;

  /**
   * Whether the last check has no result yet. That comes through a transcript, and can be later than the end of its
   * turn.
   */
  get isAwaitingResult(): boolean {
    return this.last !== undefined && !this.last.result;
  }

  get failing(): CommandResult | undefined {
    return this.last?.result?.status === "failed" ? this.last.result : undefined;
  }

  noteChange(at: number): void {
    this.changedAt = Math.min(this.changedAt, at);
  }

  beginTurn(): void {
    this.last = undefined;
  }

  begin(command: string, at: number): void {
    const check = checkIn(command);
    if (check) this.last = check === "plain" ? { command, startedAt: at } : undefined;
  }

  end(result: CommandResult): void {
    const { last } = this;
    const { command, at, status } = result;
    if (last?.command === command && at >= last.startedAt) last.result = result;
    if (status !== "not run" && at >= this.changedAt && checkIn(command) === "plain")
      this.onChanges.push(status === "passed");
  }

  gatesRan(passed: boolean, at: number): void {
    this.last = undefined;
    if (at >= this.changedAt) this.onChanges.push(passed);
  }
}
