// Proves that the preload guards this Gemini CLI. The methods that it wraps are no stable interface, and a release
// that still had them all could run its tools past them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { shellQuote } from "../../core/text.ts";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { writePrivateFile } from "../../system/files.ts";
import { compiledFile } from "../../system/installation.ts";
import { CachedProof } from "../kit/cached-proof.ts";
import { guardFailure } from "../kit/launch-checks.ts";
import { LaunchEnvironment } from "../kit/launch-environment.ts";
import type { Trial } from "../kit/profile.ts";
import { isOlder, outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import { AGENT } from "./events.ts";
import { eventSchema, type PreloadOrders } from "./protocol.ts";

/** The version that the tests run, and the oldest whose classes are as the preload expects. */
const TESTED_VERSION = "0.72.0";

const TRIAL_SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  tools: { useRipgrep: false },
};
const TRIAL_ARGS = ["--skip-trust", "--approval-mode=yolo", "--model=gemini-2.5-pro", "--prompt=Try it."];
/** What the shim must hear of a turn with one call in it. */
const TRIAL_EVENTS = ["prompt", "reply", "call", "results", "callsEnded", "stop"];

/** Returns the version. One that the tests have not run gets a trial turn once a day, and any does if `isAfresh`. */
export async function probe(
  trial: Trial,
  { isAfresh, timeoutMs }: { isAfresh?: boolean; timeoutMs?: number | undefined },
): Promise<string> {
  const version = await preloadedVersion(trial, timeoutMs);
  if (isOlder(version, TESTED_VERSION))
    throw guardFailure(AGENT, `version ${version} is too old. Install ${TESTED_VERSION} or later.`);
  const proof = new CachedProof("gemini", trial, { files: [], facts: version });
  if (!isAfresh && (version === TESTED_VERSION || proof.isValid)) return version;
  proof.discard();
  await tryTurn(trial, version, timeoutMs);
  proof.keep(version);
  return version;
}

/** The variable that has Node load the preload. The orders go in a private file, as they hold the shim's token. */
export function preloading(orders: PreloadOrders, folder: string): { NODE_OPTIONS: string } {
  const file = join(folder, `gemini-${orders.kind}.mjs`);
  const preload = JSON.stringify(pathToFileURL(compiledFile("gemini-preload.js")));
  writePrivateFile(file, `import { preload } from ${preload};\nawait preload(${JSON.stringify(orders)});\n`);
  return { NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --import=${pathToFileURL(file)}`.trim() };
}

/** Checks that the launcher passes the preload on. Gemini itself does not start. */
async function preloadedVersion(trial: Trial, timeoutMs?: number): Promise<string> {
  const env = { ...process.env, ...preloading({ kind: "version" }, trial.scratchFolder) };
  const answer = await new TrialRuns(AGENT, trial.launcher, timeoutMs).run(["--version"], { env });
  const version = /^preloaded (\S+)$/m.exec(answer.stdout)?.[1];
  if (version) return version;
  throw guardFailure(
    AGENT,
    `its guard did not load${outcomeOf(answer)}. Use @google/gemini-cli ${TESTED_VERSION} or later from npm, and let nothing in front of it replace NODE_OPTIONS.`,
  );
}

/**
 * Has it play back a reply that runs a command, and refuses that. The trial has a home of its own, so it needs no
 * login, and runs no hook or server of the user's.
 */
async function tryTurn(trial: Trial, version: string, timeoutMs?: number): Promise<void> {
  const home = join(trial.scratchFolder, "trial");
  const [mark, replies] = [join(home, "ran"), join(home, "replies.jsonl")];
  const functionCall = { name: "run_shell_command", args: { command: `touch ${shellQuote(mark)}` } };
  writePrivateFile(replies, [{ functionCall }, { text: "Done." }].map(recordedReply).join("\n"));
  writePrivateFile(join(home, ".gemini/settings.json"), JSON.stringify(TRIAL_SETTINGS));

  const unheard = new Set(TRIAL_EVENTS);
  const { url, headers, close } = await trial.serveHooks(async (payload) => {
    const { kind } = eventSchema.parse(payload);
    unheard.delete(kind);
    if (kind === "listening") await new Promise(() => {});
    return kind === "call" ? { action: "refuse", tellAgent: CANNOT_PROCEED } : {};
  });
  const variables = {
    GEMINI_API_KEY: "none",
    GEMINI_CLI_HOME: home,
    GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(home, "none.json"),
    GEMINI_CLI_SYSTEM_DEFAULTS_PATH: join(home, "none.json"),
    GEMINI_CLI_TRUST_WORKSPACE: "",
    GEMINI_SANDBOX: "false",
  };
  const orders = { kind: "guard", url, headers, refusal: CANNOT_PROCEED, nodeOptions: undefined } as const;
  const env = { ...process.env, ...variables, ...preloading(orders, home) };
  const launcher = new LaunchEnvironment(trial.launcher).launcherKeeping(Object.keys(variables));
  const answer = await new TrialRuns(AGENT, launcher, timeoutMs)
    .run([...TRIAL_ARGS, `--fake-responses=${replies}`], { env })
    .finally(close);

  const hasRun = existsSync(mark);
  if (!hasRun && unheard.size === 0) return;
  const fault = hasRun ? "ran a command past its guard" : `did not finish its turn${outcomeOf(answer)}`;
  throw guardFailure(
    AGENT,
    `in a trial, version ${version} ${fault}. Update tether, or install @google/gemini-cli@${TESTED_VERSION}.`,
  );
}

function recordedReply(part: object): string {
  const candidate = { content: { role: "model", parts: [part] }, finishReason: "STOP" };
  return JSON.stringify({ method: "generateContentStream", response: [{ candidates: [candidate] }] });
}
