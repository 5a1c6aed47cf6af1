// The ways in which Qwen Code would run with no guard. Each is someone's choice, so none is overridden.
import { unwatchFile, watchFile } from "node:fs";
import * as z from "zod";
import { TetherError } from "../../core/errors.ts";
import { guardFailure, rejectArguments } from "../kit/launch-checks.ts";
import type { QwenArguments } from "./arguments.ts";
import { AGENT, QwenSettings, type Settings } from "./settings.ts";

const HOOKS_OFF = "turns hooks off";
const IN_CONTAINER = "runs it where its hooks cannot reach tether";
const NO_RESUMING = "has it serve another program, where tether could not resume it after a long hold";
const TRUE = /^(?:1|true|yes|on)$/i;
const WATCH_EVERY_MS = 500;

const ARGUMENTS = {
  "--safe-mode --bare": HOOKS_OFF,
  "--sandbox": IN_CONTAINER,
  "--acp --experimental-acp serve channel": NO_RESUMING,
  "review sandbox": "runs commands that no hook sees",
  "--worktree":
    "moves it to a folder whose settings may turn hooks off (`tether wrap -w` makes a worktree too)",
};
const VARIABLES: [string, RegExp, string][] = [
  ["QWEN_CODE_SAFE_MODE", TRUE, HOOKS_OFF],
  ["QWEN_CODE_SIMPLE", TRUE, HOOKS_OFF],
  ["QWEN_SANDBOX", /^(?!(?:0|false)?$)/i, IN_CONTAINER],
];
const SETTINGS: [string, (settings: Settings) => unknown, string][] = [
  ["disableAllHooks", ({ disableAllHooks }) => disableAllHooks, HOOKS_OFF],
  ["tools.sandbox", ({ tools, sandbox }) => tools?.sandbox ?? sandbox, IN_CONTAINER],
  ["tools.executionSandbox", ({ tools }) => tools?.executionSandbox, HOOKS_OFF],
  ["ui.enableSpeculation", ({ ui }) => ui?.enableSpeculation, "makes edits that no hook sees"],
];

/** How long the hooks before tether's may take in all, so that it still answers within Qwen Code's minute. */
const SEQUENCE_SECS = 15;
/** A `timeout` is in seconds below 1000, and in milliseconds from there up. */
const timeoutSchema = z.coerce
  .number()
  .positive()
  .transform((timeout) => (timeout < 1000 ? timeout : timeout / 1000))
  .catch(60);
const hookGroupsSchema = z
  .array(
    z
      .object({ sequential: z.boolean().catch(false), hooks: z.array(z.object({ timeout: timeoutSchema })) })
      .catch({ sequential: false, hooks: [] }),
  )
  .catch([]);

export function rejectOffSwitches(args: QwenArguments, qwen: QwenSettings): void {
  rejectArguments(AGENT, args, ARGUMENTS);
  if (args.value("--input-format") === "stream-json")
    throw failure("--input-format stream-json", NO_RESUMING);
  for (const [name, value, why] of VARIABLES) {
    const place = qwen.placeThatSets(name, value);
    if (place) throw failure(`${name} in ${place}`, why);
  }
  const off = offSwitchInSettings(qwen);
  if (off) throw off;
}

/** Reports a setting that is switched in mid-session, as Qwen Code can restart itself. Returns how to stop. */
export function watchSettings(qwen: QwenSettings, onOff: (failure: TetherError) => void): () => void {
  const check = (): void => {
    try {
      const off = offSwitchInSettings(new QwenSettings(qwen));
      if (off) onOff(off);
    } catch (error) {
      // A file may be half written. Qwen Code would take no setting from it either.
      if (!(error instanceof TetherError)) throw error;
    }
  };
  for (const { path } of qwen.files) watchFile(path, { interval: WATCH_EVERY_MS, persistent: false }, check);
  return () => {
    for (const { path } of qwen.files) unwatchFile(path, check);
  };
}

function offSwitchInSettings(qwen: QwenSettings): TetherError | undefined {
  for (const [name, setting, why] of SETTINGS) {
    const path = qwen.fileThatTurnsOn(setting);
    if (path) return failure(`${name} in ${path}`, why);
  }
  return slowSequenceIn(qwen);
}

/** With `sequential` in any group, every hook of the user's runs before tether's, which may then come too late. */
function slowSequenceIn({ files }: QwenSettings): TetherError | undefined {
  const groups = files.flatMap(({ path, settings }) =>
    hookGroupsSchema.parse(settings.hooks?.PreToolUse).map((group) => ({ ...group, path })),
  );
  const path = groups.find(({ sequential }) => sequential)?.path;
  const secs = groups.flatMap(({ hooks }) => hooks).reduce((sum, { timeout }) => sum + timeout, 0);
  if (!path || secs <= SEQUENCE_SECS) return undefined;
  return guardFailure(
    AGENT,
    `\`sequential\` in ${path} lets your PreToolUse hooks take ${secs} s before tether's, and a call runs unchecked after 60. ` +
      `Take it out, or give them a \`timeout\` of ${SEQUENCE_SECS} in all.`,
  );
}

function failure(what: string, why: string): TetherError {
  return guardFailure(AGENT, `${what} ${why}. Take it out, or run without \`tether wrap\`.`);
}
