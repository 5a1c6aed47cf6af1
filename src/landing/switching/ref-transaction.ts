// Moving refs in two steps. Preparing takes git's locks and asks the user's `reference-transaction` hook. If this
// process dies before it commits, git sees its input end and gives up.
import { spawn } from "node:child_process";
import { gitEnvironment, gitFailure } from "../../system/git/git.ts";
import type { Repository } from "../git/repository.ts";
import { Blocked, Overtaken } from "../stops.ts";

/** Null is a ref that does not exist. */
export interface RefUpdate {
  ref: string;
  before: string | null;
  after: string | null;
}

export interface RefTransaction {
  commit(): Promise<void>;
  /** Does nothing after a commit. */
  abort(): Promise<void>;
}

export async function prepareRefs(
  repo: Repository,
  updates: RefUpdate[],
  reason: string,
): Promise<RefTransaction> {
  const { name, email } = repo.user;
  const env = { ...gitEnvironment(), GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  const child = spawn("git", ["update-ref", "-m", reason, "--stdin"], {
    cwd: repo.worktree,
    env,
    detached: true,
  });
  const output = { stdout: "", stderr: "" };
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
  const ended = new Promise<number | null>((resolve, reject) =>
    child.on("error", reject).on("close", resolve),
  );
  const prepared = new Promise<"prepared">((resolve) =>
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output.stdout += text;
      if (output.stdout.includes("prepare: ok")) resolve("prepared");
    }),
  );
  child.stdin.on("error", () => {}).write(["start", ...updates.map(commandFor), "prepare", ""].join("\n"));

  const outcome = await Promise.race([prepared, ended]);
  if (outcome !== "prepared")
    throw refusal(output.stderr, gitFailure({ ...output, code: outcome, timedOut: false }));
  return {
    async commit() {
      child.stdin.end("commit\n");
      const code = await ended;
      if (code !== 0 && !output.stdout.includes("commit: ok"))
        throw gitFailure({ ...output, code, timedOut: false });
    },
    async abort() {
      child.stdin.end();
      await ended;
    },
  };
}

function commandFor({ ref, before, after }: RefUpdate): string {
  if (!after) return `delete ${ref} ${before}`;
  return before ? `update ${ref} ${after} ${before}` : `create ${ref} ${after}`;
}

function refusal(stderr: string, failure: Error): Error {
  const lock = /Unable to create '(.*)': File exists/.exec(stderr)?.[1];
  if (lock) return new Overtaken(`the branch is locked. If no git command is running, remove ${lock}.`);
  if (/but expected|already exists/.test(stderr))
    return new Overtaken("the branch keeps moving. Try again once it is still.");
  if (!/aborted by .*hook/.test(stderr)) return failure;
  const words = stderr.trim().split("\n").at(-2);
  return new Blocked(
    `the reference-transaction hook refused to move the branch${words ? ` (${words})` : ""}. Mend that, then try again.`,
  );
}
