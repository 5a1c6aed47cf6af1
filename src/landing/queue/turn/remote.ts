// The base branch on the remote that `--push` pushes it to.
import { TetherError } from "../../../core/errors.ts";
import { oneLine } from "../../../core/text.ts";
import { git, gitOutput, records } from "../../../system/git/git.ts";
import type { SubprocessResult } from "../../../system/subprocess.ts";
import { GIT_TIMEOUT_MS } from "../../git/repository.ts";
import { Blocked } from "../../stops.ts";

const LONGEST_CAUSE = 600;

export class RemoteBase {
  readonly remote: string;
  private readonly home: string;
  private readonly branch: string;

  /** The remote is the branch's own, or else `origin`, or else the only one. */
  static async find(home: string, branch: string): Promise<RemoteBase> {
    const remotes = (await gitOutput(home, ["remote"])).split("\n").filter(Boolean);
    const own = (await git(home, ["config", "--get", `branch.${branch}.remote`])).stdout.trim();
    const remote = [own, "origin", ...(remotes.length === 1 ? remotes : [])].find((name) =>
      remotes.includes(name),
    );
    if (remote) return new RemoteBase(home, branch, remote);
    throw new TetherError(
      `${branch} has no remote to push to. Add one with \`git remote add origin URL\`, or leave out --push.`,
    );
  }

  private constructor(home: string, branch: string, remote: string) {
    this.home = home;
    this.branch = branch;
    this.remote = remote;
  }

  /** Where the remote has it now. Undefined if the remote has no such branch yet. */
  async fetch(): Promise<string | undefined> {
    const { remote, branch } = this;
    const ref = `refs/remotes/${remote}/${branch}`;
    const fetched = await this.run([
      "fetch",
      "--quiet",
      "--no-tags",
      "--",
      remote,
      `+refs/heads/${branch}:${ref}`,
    ]);
    if (fetched.code === 0) return (await gitOutput(this.home, ["rev-parse", ref])).trim();
    if (fetched.stderr.includes("couldn't find remote ref")) return undefined;
    throw new Blocked(
      `${branch} cannot be fetched from ${remote}: ${causeOf(fetched)} Mend that, then land again.`,
    );
  }

  /** The subjects of the local branch's commits that the remote lacked when it was last fetched from. */
  async unpushed(): Promise<string[]> {
    const range = [`refs/heads/${this.branch}`, "--not", `--remotes=${this.remote}`, "--"];
    return records(await gitOutput(this.home, ["log", "-z", "--no-show-signature", "--format=%s", ...range]));
  }

  /** Pushes a commit as the branch, never by force. */
  async push(commit: string): Promise<void> {
    const { remote, branch } = this;
    const pushed = await this.run([
      "push",
      "--quiet",
      "--no-follow-tags",
      "--",
      remote,
      `${commit}:refs/heads/${branch}`,
    ]);
    if (pushed.code !== 0)
      throw new Blocked(
        `the push of ${branch} to ${remote} was rejected, so it has not moved: ${causeOf(pushed)} ` +
          "Mend that and land again, or leave out --push.",
      );
  }

  private run(args: string[]): Promise<SubprocessResult> {
    return git(this.home, args, { timeoutMs: GIT_TIMEOUT_MS, env: { GIT_TERMINAL_PROMPT: "0" } });
  }
}

function causeOf({ stdout, stderr, timedOut }: SubprocessResult): string {
  const lines = `${stdout}\n${stderr}`
    .split("\n")
    .filter((line) => !/^(?:hint: |To |error: failed to push)/.test(line));
  return timedOut ? "git took too long." : `${oneLine(lines.join("\n"), LONGEST_CAUSE).replace(/\.$/, "")}.`;
}
