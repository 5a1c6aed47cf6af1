// Installs Claude Code's guard for one launch: proves that hooks work, serves them, and adds them to its settings.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { TetherError } from "../../core/errors.ts";
import { writePrivateFile } from "../../system/files.ts";
import { mainCheckout } from "../../system/workspace.ts";
import { Dispatcher } from "../kit/dispatcher.ts";
import { silentHooksFailure } from "../kit/launch-checks.ts";
import type { AgentLaunch, Guard, Trial } from "../kit/profile.ts";
import { ReadOnlyHints } from "../kit/read-only-hints.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import { ClaudeArguments } from "./arguments.ts";
import { changesWithHooks, guardHooks, withHooks } from "./guard-settings.ts";
import { ClaudeHooks } from "./hooks.ts";
import { PASS_THEM_YOURSELF, settingsAddedByLauncher } from "./launcher-settings.ts";
import { listMcpTools } from "./mcp-tools.ts";
import { AGENT, cannotGuard, rejectOffSwitches } from "./off-switches.ts";
import { GuardProof } from "./probe.ts";
import { ClaudeRecorder } from "./recorder.ts";
import { ClaudeStatusLine } from "./status-line.ts";
import { TextReader } from "./text-reader.ts";
import { expectedTranscriptPath, type TranscriptEvent } from "./transcript.ts";
import { type ClaudeSettings, ClaudeUserSettings } from "./user-settings.ts";

/** Options that choose a conversation. Claude Code rejects `--session-id` beside them. */
const CHOOSES_CONVERSATION = ["--session-id", "--resume", "--continue", "--from-pr", "--teleport"];

export async function tryGuard(trial: Trial): Promise<string> {
  const { proven } = await proveGuard(new ClaudeArguments([]), trial, (proof) => proof.renew());
  return proven;
}

export async function installGuard(launch: AgentLaunch): Promise<Guard> {
  const { launcher, session, headless, log, scratchFolder } = launch;
  const hasTui = !headless && !launch.editor;
  const args = new ClaudeArguments(launch.args);
  const { user, proof, fromLauncher } = await proveGuard(args, launch, (each) =>
    each.establish(headless ? launch.transcriptTimeoutMs : undefined),
  );

  const settingsFile = join(scratchFolder, "settings.json");
  const deadline = new TranscriptDeadline(launch);
  const keepsNoTranscript =
    args.has("--no-session-persistence") || user.sourceOfVariable("CLAUDE_CODE_SKIP_PROMPT_HISTORY");
  let hooksWork = false;
  const fail = (failure: TetherError): TetherError => {
    proof.discard();
    session.fail(failure);
    return failure;
  };
  const dispatcher = new Dispatcher(launch, { asksSideBySide: false, endsCallsTogether: true });
  const recorder = new ClaudeRecorder(launch.journal, log);
  const textReader = new TextReader({
    session,
    dispatcher,
    recorder,
    hasTui,
    log,
    onTranscriptPresent: () => deadline.meet(),
    onTranscriptEvent: (event) => {
      const failure = hooksWork ? undefined : explainSilentHooks(event);
      if (failure) fail(failure);
    },
  });
  const hints = new ReadOnlyHints(log);
  const hooks = new ClaudeHooks({
    session,
    dispatcher,
    textReader,
    recorder,
    user,
    isReadOnly: (tool, server) =>
      hints.isReadOnly(tool, server.name, () => listMcpTools(server, { trial: launch, args, user })),
    onPrompt: () => deadline.start(),
  });
  let lostSettings: TetherError | undefined;
  const endpoint = await launch.serveHooks(async (event, signal) => {
    if (!hooksWork && !args.has("--settings")) lostSettings = explainLostSettings(settingsFile, fromLauncher);
    hooksWork = true;
    if (lostSettings) throw fail(lostSettings);
    if (keepsNoTranscript) deadline.meet();
    return hooks.answer(event, signal);
  });

  const statusLine = hasTui ? new ClaudeStatusLine(scratchFolder, user.get("statusLine")) : undefined;
  const own = { ...user.fromFlag, ...(statusLine && { statusLine: statusLine.setting }) };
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
      if (expected) textReader.transcript.follow(expected);
      if (headless) deadline.start();
    },
    showStatus: (lines) => statusLine?.show(lines),
    guardSettings: (changes) => changesWithHooks(user, changes, guardHooks(endpoint), endpoint),
    close: async () => {
      deadline.meet();
      endpoint.close();
      statusLine?.close();
      await textReader.transcript.close();
      await recorder.close();
    },
  };
}

/**
 * Checks the launch, and runs `prove`. If that trial finds that the launcher adds settings, they are carried,
 * and tried in a second.
 */
async function proveGuard<T>(
  args: ClaudeArguments,
  trial: Trial,
  prove: (proof: GuardProof) => Promise<T>,
  fromLauncher?: ClaudeSettings,
): Promise<{ proven: T; proof: GuardProof; user: ClaudeUserSettings; fromLauncher?: ClaudeSettings }> {
  const user = new ClaudeUserSettings(args, process.cwd(), mainCheckout(trial.workspace), fromLauncher);
  rejectOffSwitches(args, user);
  const proof = new GuardProof(trial, user);
  const proven = await prove(proof);
  return proof.fromLauncher
    ? proveGuard(args, trial, prove, proof.fromLauncher)
    : { proven, proof, user, fromLauncher };
}

/**
 * The error if the launcher passes other settings now than in its trial. It is checked at the first hook,
 * before any model call.
 */
function explainLostSettings(ownFile: string, carried: ClaudeSettings | undefined): TetherError | undefined {
  try {
    if (isDeepStrictEqual(settingsAddedByLauncher(ownFile), carried)) return undefined;
  } catch (error) {
    return error instanceof TetherError ? error : cannotGuard(`its command line cannot be read (${error}).`);
  }
  return cannotGuard(
    "the script that starts it passed other --settings than in its trial start, and they would be lost. " +
      `Run it again. ${PASS_THEM_YOURSELF}`,
  );
}

/** The error for an event that shows in the transcript with no hook having come. */
function explainSilentHooks(event: TranscriptEvent): TetherError | undefined {
  if (event.kind === "interrupted") return undefined;
  if (event.kind !== "promptBlocked") return silentHooksFailure(AGENT);
  return cannotGuard(
    `its hooks cannot reach tether (${event.reason}). Look for a proxy, sandbox or policy that blocks 127.0.0.1.`,
  );
}
