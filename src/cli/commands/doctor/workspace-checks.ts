// The checks of `tether doctor` that need a repository: its state, its master and team, and the agents.
import { existsSync } from "node:fs";
import { ExitCode, messageOf, TetherError } from "../../../core/errors.ts";
import { shortId } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { PROFILES } from "../../../profiles/agents.ts";
import type { Profile } from "../../../profiles/kit/profile.ts";
import { MasterClient, noTeam } from "../../../protocol/client.ts";
import { serveHooks } from "../../../shim/hooks/endpoint.ts";
import { explainingFailures, verifyDatabase } from "../../../store/database.ts";
import { tryFileSystem } from "../../../store/file-system.ts";
import { JobStore } from "../../../store/job-store.ts";
import { findExecutable } from "../../../system/executable.ts";
import { logPath, openLogger } from "../../../system/logger.ts";
import { SandboxPolicy } from "../../../system/sandbox/policy.ts";
import { openSandbox } from "../../../system/sandbox/sandbox.ts";
import { createScratchFolder, removeScratchFolder } from "../../../system/scratch-folder.ts";
import { loadSettings } from "../../../system/settings/settings.ts";
import { loadMembership } from "../../../system/settings/team/membership.ts";
import { databasePath, type Workspace } from "../../../system/workspace.ts";
import { greetTeam } from "../../../team/link/greeting.ts";
import type { Check, CheckResult } from "./machine-checks.ts";

export async function workspaceChecks(workspace: Workspace): Promise<Record<string, Check>> {
  const database = databasePath(workspace);
  return {
    repository: () => workspace.worktree,
    state: () => checkState(workspace),
    settings: async () => {
      const { untrustedCommands } = await loadSettings(workspace);
      return untrustedCommands.length > 0
        ? { warn: "tether.yaml has commands or tools that wait for `tether trust`" }
        : "valid";
    },
    master: async () => {
      const master = new MasterClient(workspace, noTeam);
      const { process: daemon } = await master.connect().finally(() => master.close());
      return `pid ${daemon.pid}, logging to ${logPath(workspace, "master")}`;
    },
    ...(await teamCheck(workspace)),
    database: () =>
      existsSync(database) ? `${database}, format ${verifyDatabase(database)}` : { warn: "not created yet" },
    jobs: () => checkJobs(workspace),
    sandbox: () => checkSandbox(workspace),
    ...Object.fromEntries(PROFILES.map((profile) => [profile.name, () => checkAgent(profile, workspace)])),
  };
}

/** The check of the team master, or none for a clone that has joined no team. */
async function teamCheck(workspace: Workspace): Promise<Record<string, Check>> {
  try {
    const membership = await loadMembership(workspace);
    if (!membership) return {};
    return {
      team: async () => {
        const { member, isAdmin } = await greetTeam(membership);
        const found = `${membership.url} as ${member}${isAdmin ? " (admin)" : ""}, for ${membership.repository}`;
        return membership.insecure ? { warn: `${found}, without TLS` } : found;
      },
    };
  } catch (error) {
    return { team: () => Promise.reject(error) };
  }
}

function checkState({ stateFolder }: Workspace): string {
  explainingFailures(stateFolder, () => tryFileSystem(stateFolder));
  return `${stateFolder} can hold a database`;
}

/** A failed job is only a warning: nothing waits for a job, and a database that does not open has its own check. */
async function checkJobs(workspace: Workspace): Promise<CheckResult> {
  const jobs = await withRecords(workspace.worktree, ({ database }) =>
    new JobStore(database).list(["queued", "running", "failed"]),
  ).catch(() => undefined);
  if (!jobs) return { warn: "unknown, as the database does not open" };
  const failed = jobs.filter(({ state }) => state === "failed");
  const [latest] = failed;
  if (!latest) return `none failed, ${jobs.length} to do`;
  const advice = "See `tether jobs`, then run `tether jobs retry --failed`.";
  return { warn: `${failed.length} failed; job ${shortId(latest.id)}: ${latest.reason}\n${advice}` };
}

/** A missing sandbox is only a warning: wrapped agents need none. */
async function checkSandbox(workspace: Workspace): Promise<CheckResult> {
  try {
    (await openSandbox({ policy: new SandboxPolicy(), workspace, cwd: workspace.worktree })).close();
    return `${process.platform === "darwin" ? "sandbox-exec" : "bubblewrap"} confines commands`;
  } catch (error) {
    return { warn: messageOf(error) };
  }
}

async function checkAgent(profile: Profile, workspace: Workspace): Promise<CheckResult> {
  let file: string;
  try {
    file = findExecutable(profile.commands[0] ?? profile.name);
  } catch (error) {
    if (error instanceof TetherError && error.exitCode === ExitCode.notFound)
      return { warn: "not on your PATH" };
    throw error;
  }
  if (profile.isNamesake?.(file, { file, args: [] }))
    return { warn: `not on your PATH; ${file} is another program` };
  const log = openLogger(workspace, "shim");
  const scratchFolder = createScratchFolder();
  try {
    const launcher = { file, args: [] };
    const version = await profile.tryGuard({
      launcher,
      workspace,
      scratchFolder,
      serveHooks: (handler) => serveHooks(handler, log),
      log,
    });
    return `${version} at ${file}; its guard loads`;
  } finally {
    removeScratchFolder(scratchFolder);
  }
}
