import { join } from "node:path";
import type { TetherError } from "../../core/errors.ts";
import { writePrivateFile } from "../../system/files.ts";
import { mainCheckout } from "../../system/workspace.ts";
import type { Guard, Launch, Trial } from "../profile.ts";
import { TranscriptDeadline } from "../transcript-deadline.ts";
import { ClaudeArguments } from "./arguments.ts";
import { guardHooks, withHooks } from "./guard-settings.ts";
import { ClaudeHooks } from "./hooks.ts";
import { Listener } from "./listener.ts";
import { cannotGuard, rejectOffSwitches } from "./off-switches.ts";
import { GuardProof } from "./probe.ts";
import { Recorder } from "./recorder.ts";
import { StatusLine } from "./status-line.ts";
import { expectedTranscriptPath, type TranscriptEvent } from "./transcript.ts";
import { UserSettings } from "./user-settings.ts";

/** Claude Code rejects `--session-id` beside these. */
const CHOOSES_CONVERSATION = ["--session-id", "--resume", "--continue", "--from-pr", "--teleport"];

export function tryGuard(trial: Trial): Promise<string> {
  const args = new ClaudeArguments([]);
  return new GuardProof(trial, readUsableSettings(args, trial)).renew();
}

export async function installGuard(launch: Launch): Promise<Guard> {
  const { launcher, session, headless, log, scratchFolder } = launch;
  const args = new ClaudeArguments(launch.args);
  const user = readUsableSettings(args, launch);
  const proof = new GuardProof(launch, user);
  await proof.establish(headless ? launch.transcriptTimeoutMs : undefined);

  const deadline = new TranscriptDeadline(launch);
  const keepsNoTranscript =
    args.has("--no-session-persistence") || user.sourceOfVariable("CLAUDE_CODE_SKIP_PROMPT_HISTORY");
  let hooksWork = false;
  const recorder = new Recorder(launch.journal, log);
  const listener = new Listener({
    session,
    recorder,
    headless,
    log,
    onTranscriptPresent: () => deadline.meet(),
    onTranscriptEvent: (event) => {
      const failure = hooksWork ? undefined : explainSilentHooks(event);
      if (!failure) return;
      proof.discard();
      session.fail(failure);
    },
  });
  const hooks = new ClaudeHooks({ session, listener, recorder, user, onPrompt: () => deadline.start() });
  const endpoint = await launch.serveHooks((event, signal) => {
    hooksWork = true;
    if (keepsNoTranscript) deadline.meet();
    return hooks.answer(event, signal);
  });

  const statusLine = headless ? undefined : new StatusLine(scratchFolder, user.get("statusLine"));
  const own = { ...user.fromFlag, ...(statusLine && { statusLine: statusLine.setting }) };
  const settingsFile = join(scratchFolder, "settings.json");
  writePrivateFile(settingsFile, JSON.stringify(withHooks(user, own, guardHooks(endpoint), endpoint)));

  const isFresh = !CHOOSES_CONVERSATION.some((name) => args.has(name));
  const conversationId = isFresh ? launch.conversationId : args.value("--session-id");
  const guardedArgs = [
    ...(isFresh ? ["--session-id", launch.conversationId] : []),
    ...args.with("--settings", settingsFile),
  ];

  return {
    command: { file: launcher.file, args: [...launcher.args, ...guardedArgs] },
    started: () => {
      const expected = conversationId && expectedTranscriptPath(process.cwd(), conversationId);
      if (expected) listener.follow(expected);
      if (headless) deadline.start();
    },
    showStatus: (lines) => statusLine?.show(lines),
    close: async () => {
      deadline.meet();
      endpoint.close();
      statusLine?.close();
      await listener.close();
      await recorder.close();
    },
  };
}

function readUsableSettings(args: ClaudeArguments, { workspace }: Trial): UserSettings {
  const user = new UserSettings(args, process.cwd(), mainCheckout(workspace));
  rejectOffSwitches(args, user);
  return user;
}

/** The trial start can miss a cause. Then a prompt shows in the transcript with no hook having come. */
function explainSilentHooks(event: TranscriptEvent): TetherError | undefined {
  if (event.kind === "interrupted") return undefined;
  return cannotGuard(
    event.kind === "promptBlocked"
      ? `its hooks cannot reach tether (${event.reason}). Look for a proxy, sandbox or policy that blocks 127.0.0.1.`
      : "it answered a prompt without calling its hooks, so it was stopped. Check `git status`, then run `tether doctor`.",
  );
}
