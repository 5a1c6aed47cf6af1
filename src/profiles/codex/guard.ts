// Installs Codex's guard for one launch: serves its hooks, has it trust them, and adds them to its command line.
import { userInfo } from "node:os";
import { resolve } from "node:path";
import { realPathOf } from "../../system/executable.ts";
import { serveHookCommands } from "../kit/hook-command.ts";
import { otherRepositoryFailure, silentHooksFailure } from "../kit/launch-checks.ts";
import type { AgentLaunch, Guard, Trial } from "../kit/profile.ts";
import { ReadOnlyHints } from "../kit/read-only-hints.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import { TrialRuns } from "../kit/trial-runs.ts";
import { type ConfigSources, listMcpTools, mcpToolPrefix } from "./app-server.ts";
import { CodexArguments } from "./arguments.ts";
import { CodexHooks } from "./hooks.ts";
import { AGENT, rejectOffSwitches } from "./off-switches.ts";
import { watchForUnhookedPrompt } from "./silent-hooks.ts";
import { CodexStatusLine } from "./status-line.ts";
import { trustHooks } from "./trusted-hooks.ts";

export async function tryGuard(trial: Trial): Promise<string> {
  const args = new CodexArguments([]);
  const sources = await configSourcesOf(args, trial);
  const runs = new TrialRuns(AGENT, trial.launcher);
  const version = await runs.version();
  const commands = await serveHookCommands({ agent: AGENT, shell: hookShell() }, trial, async () => ({}));
  await trustHooks(runs, sources, commands).finally(commands.close);
  return version;
}

export async function installGuard(launch: AgentLaunch): Promise<Guard> {
  const { launcher, session, headless, log } = launch;
  const args = new CodexArguments(launch.args);
  const sources = await configSourcesOf(args, launch);
  session.moveTo(sources.cwd);

  const deadline = new TranscriptDeadline(launch);
  const statusLine = new CodexStatusLine();
  const hints = new ReadOnlyHints(log);
  const hooks: CodexHooks = new CodexHooks({
    ...launch,
    isReadOnly: async (tool) => {
      const server = mcpServers.find((name) => tool.startsWith(mcpToolPrefix(name)));
      return (
        server !== undefined && hints.isReadOnly(tool, server, () => listMcpTools(runs, sources, server))
      );
    },
    onPrompt: () => deadline.start(),
    onRolloutSettled: () => deadline.meet(),
    hasOtherHooks: () => hasOtherHooks,
    showStall: (notice) => {
      statusLine.notice = notice;
    },
  });
  let stopWatching: (() => void) | undefined;
  const commands = await serveHookCommands(
    { agent: AGENT, shell: hookShell() },
    launch,
    (event, signal, name) => {
      stopWatching?.();
      return hooks.answer(name, event, signal);
    },
  );

  const runs = new TrialRuns(AGENT, launcher);
  if (headless) runs.transcriptTimeoutMs = launch.transcriptTimeoutMs;
  const { overrides, hasStatusLineProvider, mcpServers, hasOtherHooks } = await trustHooks(
    runs,
    sources,
    commands,
  );
  if (!headless && !hasStatusLineProvider) overrides.push(...(await statusLine.open(launch.scratchFolder)));
  // The shared background server would outlive the shim, and has hooks of its own.
  const guardedArgs = args.withOverrides(overrides, args.opensTui ? ["--no-daemon"] : []);

  return {
    command: { file: launcher.file, args: [...launcher.args, ...guardedArgs] },
    started: () => {
      stopWatching = watchForUnhookedPrompt(() => session.fail(silentHooksFailure(AGENT)), log);
      if (headless) deadline.start();
    },
    showStatus: (lines) => {
      statusLine.lines = lines;
    },
    close: async () => {
      stopWatching?.();
      deadline.meet();
      commands.close();
      statusLine.close();
      await hooks.close();
    },
  };
}

/**
 * What this launch takes its configuration from. Throws if the command line alone shows that it cannot be
 * guarded.
 */
async function configSourcesOf(
  args: CodexArguments,
  { workspace, scratchFolder }: Trial,
): Promise<ConfigSources> {
  rejectOffSwitches(args);
  const cwd = resolve(args.values("--cd").at(-1) ?? ".");
  const failure = await otherRepositoryFailure(AGENT, cwd, workspace);
  if (failure) throw failure;
  const enabled = args.values("--enable").map((feature) => `features.${feature}=true`);
  // `app-server` has no such flag.
  const env = args.has("--ignore-user-config") ? { ...process.env, CODEX_HOME: scratchFolder } : process.env;
  return { overrides: [...args.overrides, ...enabled], cwd, env };
}

/** The shell in which Codex runs a hook. */
function hookShell(): string {
  try {
    const { shell } = userInfo();
    return (shell && /\/(?:ba|z)sh$/.test(shell) && realPathOf(shell)[0]) || "/bin/sh";
  } catch {
    // A container may run under a user id that has no account.
    return "/bin/sh";
  }
}
