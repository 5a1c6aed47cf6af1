// Installs Gemini CLI's guard for one launch. Gemini takes hooks only from the user's own folders, and runs none
// before a tool under `--acp`. So Node is given a module to load before Gemini: the preload.
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { rejectArguments } from "../kit/launch-checks.ts";
import type { AgentLaunch, Guard, Trial } from "../kit/profile.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import { GeminiArguments } from "./arguments.ts";
import { AGENT, GeminiEvents } from "./events.ts";
import { Notices } from "./notices.ts";
import { preloading, probe } from "./probe.ts";
import { eventSchema } from "./protocol.ts";

export function tryGuard(trial: Trial): Promise<string> {
  return probe(trial, { isAfresh: true });
}

export async function installGuard(launch: AgentLaunch): Promise<Guard> {
  const { launcher, args, headless, editor } = launch;
  rejectArguments(AGENT, new GeminiArguments(args), {
    "--sandbox": "restarts it where its guard cannot follow",
  });
  await probe(launch, { timeoutMs: headless ? launch.transcriptTimeoutMs : undefined });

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
      launch.scratchFolder,
    ),
    started: () => deadline.start(),
    showStatus: (lines, isWaiting) => notices.showStatus(lines, isWaiting),
    close: async () => {
      deadline.meet();
      close();
    },
  };
}
