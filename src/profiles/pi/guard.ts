// Installs pi's guard for one launch: an extension, added to its command line.
import { isDeepStrictEqual } from "node:util";
import type { TetherError } from "../../core/errors.ts";
import { Wakeup } from "../../system/wakeup.ts";
import { CachedProof } from "../kit/cached-proof.ts";
import { Dispatcher } from "../kit/dispatcher.ts";
import { guardFailure, otherRepositoryFailure } from "../kit/launch-checks.ts";
import type { AgentLaunch, Guard, Trial } from "../kit/profile.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import { isOlder, outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import type { EventOf } from "./events.ts";
import { hostExtension } from "./extension-host.ts";
import { PiHooks } from "./hooks.ts";

const AGENT = "pi";
/** Older ones lack events that the guard needs, or write to another path than a call names. */
const OLDEST_VERSION = "1.11.0";
/** A start that loads only tether's extension, and calls no model. */
const TRIAL_ARGS = ["--no-extensions", "--no-session", "--offline", "--help"];
const STATUS_WAIT_MS = 60_000;

export async function installGuard(launch: AgentLaunch): Promise<Guard> {
  const { launcher, session, headless, workspace } = launch;
  const proof = new CachedProof(AGENT, launch, { files: [], facts: null });
  if (!proof.isValid) proof.keep(await tryGuard(launch, headless ? launch.transcriptTimeoutMs : undefined));

  // The calls of a `codemode` script ask side by side.
  const dispatcher = new Dispatcher(launch, {
    asksSideBySide: true,
    endsCallsTogether: true,
    hearsOnlyAfterCalls: true,
  });
  const openSessions = new Map<string, PiHooks>();
  const deadline = new TranscriptDeadline(launch);
  const statusChanged = new Wakeup();
  let status: string[] = [];
  let failure: TetherError | undefined;

  const extension = await hostExtension(launch, async (event, signal) => {
    if (event.type === "status") {
      if (isDeepStrictEqual(event.lines, status)) await statusChanged.next(STATUS_WAIT_MS, signal);
      return status;
    }
    deadline.meet();
    if (event.type === "hello") failure ??= versionFailure(event.version);
    else if (event.type === "session_start") await open(event);
    else if (event.type === "session_shutdown") openSessions.delete(event.conversation);
    else if (!failure) return hooksOf(event.conversation).answer(event, signal);
    if (!failure) return {};
    session.fail(failure);
    throw failure;
  });

  /** A session that opens while the user's is open is a subagent, to which an extension has passed ours on. */
  async function open({ conversation, cwd }: EventOf<"session_start">): Promise<void> {
    if (!openSessions.has(dispatcher.conversation ?? "")) {
      failure ??= await otherRepositoryFailure(AGENT, cwd, workspace);
      if (!failure) dispatcher.tell({ kind: "moved", conversation, cwd });
    }
    hooksOf(conversation);
  }

  function hooksOf(conversation: string): PiHooks {
    const hooks = openSessions.get(conversation) ?? new PiHooks(dispatcher, launch.journal, conversation);
    openSessions.set(conversation, hooks);
    return hooks;
  }

  return {
    // Ours comes first, so that a call waits for its verdict before any extension asks the user about it.
    command: { file: launcher.file, args: [...launcher.args, ...extension.args, ...launch.args] },
    started: () => headless && deadline.start(),
    showStatus: (lines) => {
      status = lines;
      statusChanged.notify();
    },
    close: async () => {
      deadline.meet();
      extension.close();
    },
  };
}

export async function tryGuard(trial: Trial, timeoutMs?: number): Promise<string> {
  const runs = new TrialRuns(AGENT, trial.launcher, timeoutMs);
  let version: string | undefined;
  const extension = await hostExtension(trial, async (event) => {
    if (event.type === "hello") version = event.version;
    return {};
  });
  const answer = await runs.run([...extension.args, ...TRIAL_ARGS]).finally(extension.close);
  const failure = versionFailure(version ?? (await printedVersion(runs)));
  if (failure) throw failure;
  if (version) return version;
  throw guardFailure(
    AGENT,
    `it did not load tether's extension${outcomeOf(answer)}. If a script starts it, have that pass its arguments on.`,
  );
}

/** The old package prints its version on stderr, and the new one crashes on Node 20. */
async function printedVersion(runs: TrialRuns): Promise<string> {
  const answer = await runs.run(["--version"]);
  const version = /^\d+\.\d+\.\d+/m.exec(`${answer.stdout}\n${answer.stderr}`)?.[0];
  if (version) return version;
  const advice = "pi needs Node 22 or later. If this is another program, use `--profile generic`.";
  throw guardFailure(AGENT, `\`--version\` gave no version${outcomeOf(answer)}. ${advice}`);
}

function versionFailure(version: string): TetherError | undefined {
  if (!isOlder(version, OLDEST_VERSION)) return undefined;
  return guardFailure(
    AGENT,
    `it is version ${version}, and the guard needs ${OLDEST_VERSION} or later. ` +
      "With Node 22 or later, run `npm install -g @earendil-works/pi-coding-agent@latest`.",
  );
}
