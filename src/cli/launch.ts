// What run, pipeline, send and wait have in common: they end on a session's outcome, and share its exit codes.

import { once } from "node:events";
import { type Command, Option } from "commander";
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { explainFault } from "../core/faults.ts";
import type { HarnessJob } from "../harness/job.ts";
import { type Records, withRecords } from "../harness/records.ts";
import { nameForSession } from "../harness/session-names.ts";
import type { RunRequest } from "../harness/start.ts";
import { summaryOf } from "../harness/summary.ts";
import { markRunning } from "../landing/worktrees/records.ts";
import { UNTRUSTED } from "../session/user-messages.ts";
import { expectPresence } from "../store/presence.ts";
import { launcherPath } from "../system/installation.ts";
import { identityOf } from "../system/processes.ts";
import { SANDBOX_MODES, type SandboxMode, SandboxPolicy } from "../system/sandbox/policy.ts";
import { givenToken } from "../system/settings/team/token-loan.ts";
import { tellUser } from "../system/stdio.ts";
import { startDaemon } from "../system/subprocess.ts";
import { collectWords, parseCount } from "./declarations.ts";
import { type OutputOptions, print } from "./views/output.ts";
import { reportOutcome } from "./views/session-view.ts";
import { type WorktreeOptions, worktreeOption } from "./worktree-option.ts";

export interface LaunchOptions extends OutputOptions, WorktreeOptions {
  headless?: boolean;
  model?: string;
  sandbox?: SandboxMode;
  network?: boolean;
  verify?: string[];
  maxTokens?: number;
  outputSchema?: string;
  resultFile?: string;
  webAllow?: string[];
}

/** What `run-detached` reads from its standard input. It goes down a pipe, as other users can read a command line. */
export interface DetachedInput {
  id: string;
  originals: string[];
  /** TETHER_TOKEN, which no process inherits. */
  token?: string;
}

export function withLaunchOptions(command: Command): Command {
  return command
    .option(
      "--model <model>",
      "ollama/NAME, openai/NAME, anthropic/NAME or google/NAME (default: $TETHER_MODEL)",
    )
    .addOption(
      new Option("--sandbox <mode>", "what it may write (default: workspace-write)").choices(SANDBOX_MODES),
    )
    .option("--no-network", "cut its commands and gates off from the network")
    .option("--web-allow <hosts>", "let it fetch pages from these hosts; repeatable", collectWords)
    .option("--max-tokens <count>", "a budget of tokens for all of it, subagents included", parseCount)
    .option("--output-schema <file>", "a JSON Schema that its result must fit")
    .option("--result-file <file>", "write its result there too, once it has completed")
    .addOption(worktreeOption())
    .option("--land", "put its work on the base branch once it has succeeded")
    .option("--headless", "detach, and print only the session's id");
}

/** Drives the job here, or with `--headless` in a process of its own. Returns the exit code. */
export async function launch(job: HarnessJob, options: LaunchOptions): Promise<number> {
  const { sessions } = job.records;
  if (options.headless) await detach(job);
  else await (await import("./foreground.ts")).driveInForeground(job);
  const summary = summaryOf(sessions, sessions.get(job.root.id));
  if (!options.headless) return reportOutcome(summary, options, nameForSession(job.records, job.root));
  print(options, summary, () => [summary.id]);
  return 0;
}

/** Runs a command, and exits with the code that it returns. Any error but one of usage counts as a failed session. */
export async function exitWith(command: (records: Records) => Promise<number>): Promise<never> {
  try {
    process.exit(await withRecords(process.cwd(), command));
  } catch (thrown) {
    const error = explainFault(thrown) ?? thrown;
    if (error instanceof TetherError && error.exitCode === ExitCode.usage) throw error;
    throw new TetherError(messageOf(error), ExitCode.sessionFailed);
  }
}

/** Reads what the options name. Call it before `-w` has moved the process, as their paths are the user's. */
export async function termsOf({
  maxTokens,
  outputSchema,
  resultFile,
  webAllow,
}: LaunchOptions): Promise<Pick<RunRequest, "maxTokens" | "outputSchema" | "resultFile" | "webAllow">> {
  const { readOutputSchema } = await import("../harness/output-schema.ts");
  const { resolveResultFile } = await import("../harness/result-file.ts");
  const { parseHosts } = await import("../harness/tools/web/hosts.ts");
  return {
    maxTokens,
    outputSchema: outputSchema === undefined ? undefined : readOutputSchema(outputSchema, process.cwd()),
    resultFile: resultFile === undefined ? undefined : resolveResultFile(resultFile),
    webAllow: webAllow && parseHosts(webAllow),
  };
}

export function policyOf({ sandbox, network }: LaunchOptions): SandboxPolicy {
  return new SandboxPolicy(sandbox, { network });
}

async function detach({ records, workspace, root, cwd, settings, originals }: HarnessJob): Promise<void> {
  if (settings.untrustedCommands.length > 0) tellUser(UNTRUSTED);
  const command = { file: process.execPath, args: [launcherPath, "run-detached"] };
  const child = startDaemon(command, cwd, process.env, "pipe");
  await once(child, "spawn");
  // The child owns the session before it gets its input, so that the owner is never a process that has exited.
  const owner = identityOf(child.pid ?? 0);
  expectPresence(records.workspace, owner);
  markRunning(workspace, workspace.worktree, owner);
  records.sessions.handTo(root.id, owner, "PENDING");
  const input: DetachedInput = { id: root.id, originals: originals.texts, token: await givenToken() };
  await new Promise<void>((resolve) =>
    child.stdin?.on("error", () => resolve()).end(JSON.stringify(input), resolve),
  );
}
