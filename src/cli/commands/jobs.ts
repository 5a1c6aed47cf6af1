import type { Command } from "commander";
import { TetherError } from "../../core/errors.ts";
import { formatDuration } from "../../core/quantities.ts";
import { printable, shortId, truncate } from "../../core/text.ts";
import { type Records, withRecords } from "../../harness/records.ts";
import { wakeWorker } from "../../memory/worker/wake.ts";
import { type Job, JobStore } from "../../store/job-store.ts";
import { refuseIfWrapped } from "../../system/nesting.ts";
import { loadUserSettings } from "../../system/settings/settings.ts";
import { addCommand, addJsonCommand } from "../declarations.ts";
import { findMeaning } from "../names/meaning.ts";
import { sessionNamed } from "../names/recorded.ts";
import { alignColumns, type OutputOptions, print } from "../views/output.ts";

const GOAL_LENGTH = 60;

export function declare(program: Command): void {
  const jobs = addCommand(
    program,
    "jobs",
    "show and retry the jobs that turn sessions into memories",
    "jobs --all",
  );
  addJsonCommand(jobs, "list", "list those that wait, run or have failed", "jobs list --all", {
    isDefault: true,
  })
    .option("--all", "include those that are done or were skipped")
    .action(list);
  addJsonCommand(
    jobs,
    "retry [work]",
    "run a failed or skipped job now, in the present mode",
    "jobs retry --failed",
  )
    .option("--failed", "every job that has failed")
    .action(retry);
}

function list(options: OutputOptions & { all?: boolean }): Promise<void> {
  return withRecords(process.cwd(), ({ database, sessions }) => {
    sessions.noticeDeaths();
    const jobs = new JobStore(database).list(options.all ? undefined : ["queued", "running", "failed"]);
    const none = options.all ? "No jobs." : "No job waits, runs or has failed. Add --all to see the rest.";
    print(options, jobs.map(viewOf), () => (jobs.length > 0 ? tableOf(jobs) : [none]));
  });
}

async function retry(id: string | undefined, options: OutputOptions & { failed?: boolean }): Promise<void> {
  refuseIfWrapped("jobs retry");
  if ((id === undefined) === !options.failed)
    throw new TetherError(
      "name a job or its work, or give --failed, but not both. Run `tether jobs --all` to see them.",
    );
  const { openLogger } = await import("../../system/logger.ts");
  const { mode } = (await loadUserSettings()).synthesis;
  await withRecords(process.cwd(), async (records) => {
    const { workspace, database, sessions } = records;
    sessions.noticeDeaths();
    const jobs = new JobStore(database);
    const chosen = id === undefined ? jobs.list(["failed"]) : [jobs.get(await idFor(records, id))];
    const queued = chosen.filter((job) => {
      if (mode !== "off") return jobs.retry(job.id, mode);
      throw new TetherError(
        "synthesis is off, so no job can run. Set TETHER_SYNTHESIS, or `synthesis` in ~/.config/tether/config.yaml, to api, claude, codex or opencode.",
      );
    });
    const [named] = id === undefined ? [] : chosen;
    if (named && queued.length === 0)
      throw new TetherError(`job ${shortId(named.id)} is ${named.state}, so there is nothing to retry.`);
    const views = queued.map((job) => viewOf(jobs.get(job.id)));
    if (queued.length > 0) wakeWorker(workspace, openLogger(workspace, "worker"));
    print(options, views, () =>
      queued.length > 0
        ? queued.map((job) => `Job ${shortId(job.id)} is queued, to run with ${mode}.`)
        : ["No job has failed."],
    );
  });
}

/** The id of a job or of its session as it is. Any other name of a piece of work stands for its session. */
async function idFor(records: Records, name: string): Promise<string> {
  const meaning = await findMeaning(records, name, { kinds: [] });
  return meaning ? (await sessionNamed(records, name, "judge")).id : name;
}

function viewOf({ id, sessionId, goal, state, mode, attempts, reason, dueAt, updatedAt }: Job): object {
  const due_at = state === "queued" ? new Date(dueAt).toISOString() : null;
  const updated_at = new Date(updatedAt).toISOString();
  return { id, session: sessionId, goal, state, mode, attempts, reason, due_at, updated_at };
}

function tableOf(jobs: Job[]): string[] {
  const [header = "", ...rows] = alignColumns([
    ["JOB", "SESSION", "STATE", "MODE", "TRIES", "GOAL"],
    ...jobs.map((job) => [
      shortId(job.id),
      shortId(job.sessionId),
      job.state === "queued" && job.dueAt > Date.now()
        ? `due in ${formatDuration(job.dueAt - Date.now())}`
        : job.state,
      job.mode,
      String(job.attempts),
      truncate(printable(job.goal), GOAL_LENGTH),
    ]),
  ]);
  return [
    header,
    ...jobs.flatMap(({ reason }, index) => [rows[index] ?? "", ...(reason ? [`  ${reason}`] : [])]),
    ...(jobs.some(({ state }) => state === "failed") ? ["To try again: tether jobs retry --failed"] : []),
  ];
}
