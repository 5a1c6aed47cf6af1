// Installs Copilot CLI's guard for one launch.
import { basename, join, resolve } from "node:path";
import { realDestination } from "../../system/paths.ts";
import { otherRepositoryFailure } from "../kit/launch-checks.ts";
import { LaunchEnvironment } from "../kit/launch-environment.ts";
import { mcpServersIn, readOnlyTestOf } from "../kit/mcp-listing.ts";
import type { AgentLaunch, Guard, Trial } from "../kit/profile.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import { CopilotArguments } from "./arguments.ts";
import { CopilotHooks } from "./hooks.ts";
import { AGENT, rejectOffSwitches } from "./off-switches.ts";
import { proofFor, provePlugin, servePlugin } from "./plugin.ts";
import { CopilotProcess } from "./process.ts";
import { Progress } from "./progress.ts";

const LOOK_EVERY_MS = 250;
/** The reading tools of the GitHub server that it has built in. */
const READS_GITHUB = /^github-mcp-server-(?:(?:get|list|search)_\w+|\w+_(?:read|get|list))$/;

export async function tryGuard(trial: Trial): Promise<string> {
  rejectOffSwitches(new CopilotArguments([]), process.cwd());
  proofFor(trial).discard();
  return provePlugin(trial);
}

export async function installGuard(launch: AgentLaunch): Promise<Guard> {
  const { launcher, headless, editor } = launch;
  const args = new CopilotArguments(launch.args);
  const { env, cwd: start } = new LaunchEnvironment(launcher);
  const cwd = resolve(start, args.value("-C") ?? ".");
  const home = realDestination(args.homeIn(env));
  rejectOffSwitches(args, cwd);
  const failure = await otherRepositoryFailure(AGENT, cwd, launch.workspace);
  if (failure) throw failure;
  if (!proofFor(launch).isValid) await provePlugin(launch, headless ? launch.transcriptTimeoutMs : undefined);

  const isMarkedReadOnly = readOnlyTestOf({
    prefixOf: (server) => `${server}-`,
    sources: () => [
      ...args
        .values("--additional-mcp-config")
        .map((given) => ({ servers: mcpServersIn(given.replace(/^@/, ""), cwd), isProjects: false })),
      ...[".mcp.json", ".github/mcp.json"].map((file) => ({
        servers: mcpServersIn(file, cwd),
        isProjects: true,
      })),
      { servers: mcpServersIn(join(home, "mcp-config.json"), cwd), isProjects: false },
    ],
    agent: { env, cwd },
    log: launch.log,
  });
  const agent = new CopilotProcess();
  const progress = new Progress();
  const hooks = new CopilotHooks({
    ...launch,
    home,
    // A script in front of it may have given it another home.
    folderOf: (id) =>
      agent.openFolders().find((folder) => basename(folder) === id) ?? join(home, "session-state", id),
    isReadOnly: async (tool) => READS_GITHUB.test(tool) || isMarkedReadOnly(tool),
    tellUser: (message) => (editor ? editor.show(message) : progress.note(message)),
  });
  const deadline = new TranscriptDeadline(launch);
  const plugin = await servePlugin(launch, (event, signal, name, sendAhead) => {
    deadline.meet();
    const answer = (): Promise<object> => hooks.answer(name, event, signal);
    return headless || editor ? answer() : progress.during(sendAhead, answer);
  });
  let watch: NodeJS.Timeout | undefined;

  return {
    command: { file: launcher.file, args: [...launcher.args, ...args.withPlugin(plugin.folder)] },
    started() {
      // A conversation that has no hooks is followed too, so that it can be stopped.
      let lookedAt = Date.now();
      watch = setInterval(() => {
        const since = lookedAt;
        lookedAt = Date.now();
        for (const folder of agent.openFolders()) void hooks.follow(basename(folder), since).catchUp();
      }, LOOK_EVERY_MS);
      if (headless) deadline.start();
    },
    showStatus: (lines, isWaiting) => progress.showStatus(lines, isWaiting),
    async close() {
      clearInterval(watch);
      deadline.meet();
      await agent.end();
      plugin.close();
      await hooks.close();
    },
  };
}
