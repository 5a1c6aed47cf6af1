// Running an agent before its launch, to learn whether it can be guarded.
import { messageOf } from "../../core/errors.ts";
import { truncate } from "../../core/text.ts";
import type { Command } from "../../system/executable.ts";
import { run, type SubprocessOptions, type SubprocessResult } from "../../system/subprocess.ts";
import { guardFailure } from "./launch-checks.ts";
import { transcriptTimedOut } from "./transcript-deadline.ts";

/** The time limit of a trial, long enough for `npx` to download the agent. */
const TRIAL_TIMEOUT_MS = 180_000;

export class TrialRuns {
  /** A headless run's time limit for its transcript. That wait has begun by now, and so bounds a trial too. */
  transcriptTimeoutMs: number;
  private readonly agent: string;
  private readonly launcher: Command;

  constructor(agent: string, launcher: Command, transcriptTimeoutMs = Number.POSITIVE_INFINITY) {
    this.transcriptTimeoutMs = transcriptTimeoutMs;
    this.agent = agent;
    this.launcher = launcher;
  }

  async run(args: string[], options: Partial<SubprocessOptions> = {}): Promise<SubprocessResult> {
    const { launcher, transcriptTimeoutMs } = this;
    const timeoutMs = Math.min(TRIAL_TIMEOUT_MS, transcriptTimeoutMs);
    const command = { file: launcher.file, args: [...launcher.args, ...args] };
    const answer = await run(command, { cwd: process.cwd(), timeoutMs, ...options }).catch((error) => {
      throw guardFailure(this.agent, `it does not start (${messageOf(error)}). Reinstall it.`);
    });
    if (answer.timedOut && timeoutMs === transcriptTimeoutMs) throw transcriptTimedOut(transcriptTimeoutMs);
    return answer;
  }

  async version(): Promise<string> {
    const answer = await this.run(["--version"]);
    const version = /\b\d+\.\d+\.\d+\b/.exec(answer.stdout)?.[0];
    if (version) return version;
    const advice = `Check that the command is ${this.agent}, or use \`--profile generic\`.`;
    throw guardFailure(this.agent, `\`--version\` gave no version${outcomeOf(answer)}. ${advice}`);
  }
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, "en", { numeric: true }) < 0;
}

/** What went wrong, in brackets after a space; empty if nothing did. */
export function outcomeOf({ code, timedOut, stderr }: SubprocessResult): string {
  const said = truncate(stderr.trim().replace(/\s+/g, " "), 300);
  const facts = [timedOut ? "it hung" : code === 0 ? "" : `exit status ${code}`, said].filter(Boolean);
  return facts.length > 0 ? ` (${facts.join(": ")})` : "";
}
