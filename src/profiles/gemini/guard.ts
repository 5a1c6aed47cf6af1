// Installs Gemini CLI's guard for one launch. Gemini takes hooks only from the user's own folders, and runs none
// before a tool under `--acp`. So Node is given a module to load before Gemini: the preload.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { writePrivateFile } from "../../system/files.ts";
import { compiledFile } from "../../system/installation.ts";
import { guardFailure, rejectArguments } from "../kit/launch-checks.ts";
import type { AgentLaunch, Guard, Trial } from "../kit/profile.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import { isOlder, outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import { GeminiArguments } from "./arguments.ts";
import { AGENT, GeminiEvents } from "./events.ts";
import { Notices } from "./notices.ts";
import { eventSchema, type PreloadOrders } from "./protocol.ts";

/** The oldest version whose classes are known to be as the preload expects. */
const OLDEST_VERSION = "0.72.0";

export function tryGuard(trial: Trial): Promise<string> {
  return provePreload(new TrialRuns(AGENT, trial.launcher), trial, { loadsCore: true });
}

export async function installGuard(launch: AgentLaunch): Promise<Guard> {
  const { launcher, args, headless, editor } = launch;
  rejectArguments(AGENT, new GeminiArguments(args), {
    "--sandbox": "restarts it where its guard cannot follow",
  });
  const runs = new TrialRuns(AGENT, launcher);
  if (headless) runs.transcriptTimeoutMs = launch.transcriptTimeoutMs;
  await provePreload(runs, launch, { loadsCore: false });

  const deadline = new TranscriptDeadline(launch);
  const events = new GeminiEvents(launch);
  const notices = new Notices();
  const { url, headers, close } = await launch.serveHooks(async (payload, signal) => {
    const event = eventSchema.parse(payload);
    deadline.meet();
    if (event.kind === "listening") return { tellUser: await notices.next(signal) };
    const answer = await events.answer(event, signal);
    if ("tellUser" in answer && answer.tellUser && !headless) (editor ?? notices).show(answer.tellUser);
    return answer;
  });

  return {
    command: { file: launcher.file, args: [...launcher.args, ...args] },
    env: preloading(
      { kind: "guard", url, headers, refusal: CANNOT_PROCEED, nodeOptions: process.env.NODE_OPTIONS },
      launch,
    ),
    started: () => deadline.start(),
    showStatus: (lines, isWaiting) => notices.showStatus(lines, isWaiting),
    close: async () => {
      deadline.meet();
      close();
    },
  };
}

/** Returns Gemini's version, once the launcher has been seen to pass the preload on. Gemini itself does not start. */
async function provePreload(runs: TrialRuns, trial: Trial, depth: { loadsCore: boolean }): Promise<string> {
  const env = { ...process.env, ...preloading({ kind: "trial", ...depth }, trial) };
  const answer = await runs.run(["--version"], { env });
  const version = /^preloaded (\S+)$/m.exec(answer.stdout)?.[1];
  if (!version)
    throw guardFailure(
      AGENT,
      `its guard did not load${outcomeOf(answer)}. Use @google/gemini-cli ${OLDEST_VERSION} or later from npm, and let nothing in front of it replace NODE_OPTIONS.`,
    );
  if (isOlder(version, OLDEST_VERSION))
    throw guardFailure(AGENT, `version ${version} is too old. Install ${OLDEST_VERSION} or later.`);
  return version;
}

/** The variable that has Node load the preload. The orders go in a private file, as they hold the shim's token. */
function preloading(orders: PreloadOrders, { scratchFolder }: Trial): { NODE_OPTIONS: string } {
  const file = join(scratchFolder, `gemini-${orders.kind}.mjs`);
  const preload = JSON.stringify(pathToFileURL(compiledFile("gemini-preload.js")));
  writePrivateFile(file, `import { preload } from ${preload};\nawait preload(${JSON.stringify(orders)});\n`);
  return { NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --import=${pathToFileURL(file)}`.trim() };
}
