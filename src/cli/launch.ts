// The commands that end on a session's outcome, and share its exit codes.
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { explainFault } from "../core/faults.ts";
import { redact } from "../core/redaction.ts";
import { shortId } from "../core/text.ts";
import { send as sendTo, waitFor } from "../harness/control.ts";
import type { Job } from "../harness/job.ts";
import { resumePipeline, startPipeline } from "../harness/pipeline/start.ts";
import { type Records, withRecords } from "../harness/records.ts";
import { openSite, startRun } from "../harness/start.ts";
import { summaryOf } from "../harness/summary.ts";
import { isUnderWay } from "../store/record.ts";
import { isAlive } from "../system/processes.ts";
import { type SandboxMode, SandboxPolicy } from "../system/sandbox/policy.ts";
import { tellUser } from "../system/stdio.ts";
import { detach } from "./commands/run-detached.ts";
import { driveInForeground } from "./foreground.ts";
import { type OutputOptions, print } from "./views/output.ts";
import { reportOutcome } from "./views/session-view.ts";

/** A session's process exits just after it has written its outcome. A library's does not. */
const TIME_TO_EXIT_MS = 500;

interface LaunchOptions extends OutputOptions {
  headless?: boolean;
  model?: string;
  sandbox?: SandboxMode;
  network?: boolean;
  verify?: string[];
}

export function run(
  goal: string,
  options: LaunchOptions & { tools?: string[]; skill?: string; maxSteps?: number },
): Promise<never> {
  const { model, tools, skill, maxSteps, verify: gates = [] } = options;
  return exitWith(async (records) => {
    const request = { goal, model, tools, skill, maxSteps, gates, policy: policyOf(options) };
    return launch(await startRun(await openSite(records, process.cwd()), request), options);
  });
}

export function pipeline(
  file: string | undefined,
  goal: string,
  options: LaunchOptions & { resume?: string },
): Promise<never> {
  const { resume, model } = options;
  const source = file === undefined ? undefined : resolve(file);
  return exitWith(async (records) => {
    if (resume !== undefined && goal)
      throw new TetherError("a resumed pipeline keeps its goal. Leave the new one out.");
    if (resume !== undefined)
      return launch(await resumePipeline(records, resume, { source, model }), options);
    if (source === undefined)
      throw new TetherError("give a file and a goal: tether pipeline FILE GOAL, or --resume ID.");
    const site = await openSite(records, process.cwd());
    return launch(await startPipeline(site, { source, goal, model, policy: policyOf(options) }), options);
  });
}

export function send(id: string, text: string, options: LaunchOptions): Promise<never> {
  return exitWith(async (records) => {
    const job = await sendTo(records, id, { text, model: options.model, gates: options.verify });
    if (job) return launch(job, options);
    const summary = summaryOf(records.sessions, records.sessions.get(id));
    tellUser(`${shortId(summary.id)} is running, and will read that at its next step.`);
    if (redact(text) !== text)
      tellUser("what looked like a secret in it was left out, as the message had to be stored.");
    print(options, summary, () => (options.headless ? [summary.id] : []));
    return 0;
  });
}

export function wait(id: string, options: OutputOptions & { timeout?: number }): Promise<never> {
  return exitWith(async (records) => {
    const session = await waitFor(
      records,
      id,
      options.timeout === undefined ? undefined : options.timeout * 1000,
    );
    const deadline = performance.now() + TIME_TO_EXIT_MS;
    while (!isUnderWay(session) && isAlive(session.owner) && performance.now() < deadline) await sleep(10);
    return reportOutcome(summaryOf(records.sessions, session), options);
  });
}

async function launch(job: Job, options: LaunchOptions): Promise<number> {
  const { sessions } = job.records;
  await (options.headless ? detach(job) : driveInForeground(job));
  const summary = summaryOf(sessions, sessions.get(job.root.id));
  if (!options.headless) return reportOutcome(summary, options);
  print(options, summary, () => [summary.id]);
  return 0;
}

/** These commands have few exit codes: whatever goes wrong is either the user's usage, or a failure. */
async function exitWith(command: (records: Records) => Promise<number>): Promise<never> {
  try {
    process.exit(await withRecords(process.cwd(), command));
  } catch (thrown) {
    const error = explainFault(thrown) ?? thrown;
    if (error instanceof TetherError && error.exitCode === ExitCode.usage) throw error;
    throw new TetherError(messageOf(error), ExitCode.sessionFailed);
  }
}

function policyOf({ sandbox, network }: LaunchOptions): SandboxPolicy {
  return new SandboxPolicy(sandbox, { network });
}
