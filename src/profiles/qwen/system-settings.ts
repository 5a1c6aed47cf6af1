// The file that gives Qwen Code its hooks. It is read in place of the administrator's, and so holds all of that too.
import { join } from "node:path";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { writePrivateFile } from "../../system/files.ts";
import type { HookCommands } from "../kit/hook-command.ts";
import { valueIn } from "../kit/tools.ts";
import { refusal } from "./hooks.ts";
import type { QwenSettings, Settings } from "./settings.ts";

const NAME = "tether";
/** How long the shim keeps a hook waiting, at most. Qwen Code would run the tool at 60 s. */
const PATIENCE_SECS = 30;
/** How much longer a hook waits for a shim that hangs. */
const GRACE_SECS = 10;
const NO_ANSWER = "tether: `tether wrap` did not answer, so this turn was ended. Try again, or start afresh.";

/** Writes the file, and returns the variables that have it read. */
export function writeSystemSettings(
  folder: string,
  { system, defaults }: Pick<QwenSettings, "system" | "defaults">,
  { commands, statusLine }: { commands: HookCommands; statusLine?: object | undefined },
): Record<string, string> {
  const hooks = { ...system.settings.hooks };
  for (const [event, output] of Object.entries(outputsWithNoAnswer())) {
    const answering = commands.answering(event, output, patienceSecs() + GRACE_SECS);
    const command = event === "PreToolUse" ? `${answering}; ${killIfSuspended()}` : answering;
    const matcher = event === "Notification" ? "idle_prompt|permission_prompt" : undefined;
    // A nested `wrap` is given the outer one's file as the administrator's.
    const theirs = [hooks[event] ?? []].flat().filter((entry) => valueIn(entry, "name") !== NAME);
    hooks[event] = [...theirs, { name: NAME, matcher, hooks: [{ type: "command", name: NAME, command }] }];
  }
  const settings: Settings = { ...system.settings, hooks };
  if (statusLine) settings.ui = { ...settings.ui, statusLine };
  const path = join(folder, "qwen-settings.json");
  writePrivateFile(path, JSON.stringify(settings));
  // Unless it is named, the file of defaults is looked for beside ours.
  return { QWEN_CODE_SYSTEM_SETTINGS_PATH: path, QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults.path };
}

export function patienceSecs(): number {
  const asked = Number(process.env.TETHER_QWEN_WAIT_SECS);
  return asked >= 1 ? Math.min(asked, PATIENCE_SECS) : PATIENCE_SECS;
}

/** Ctrl-Z stops Qwen Code and the shim, but not a hook. On waking, Qwen Code would find its minute over and run the call. */
function killIfSuspended(): string {
  const isStopped = "grep -qs '^State:.T' /proc/$PPID/status || ps -o stat= -p $PPID 2>/dev/null | grep -q T";
  return `if [ $SECONDS -ge ${patienceSecs() + GRACE_SECS - 1} ] && { ${isStopped}; }; then kill -KILL $PPID; fi`;
}

/** The events, each with what its hook prints if the shim does not answer. */
function outputsWithNoAnswer(): Record<string, object> {
  return {
    UserPromptSubmit: { decision: "block", reason: NO_ANSWER },
    PreToolUse: refusal(CANNOT_PROCEED),
    PermissionRequest: {},
    PostToolBatch: {},
    Stop: {},
    SubagentStop: {},
    Notification: {},
  };
}
