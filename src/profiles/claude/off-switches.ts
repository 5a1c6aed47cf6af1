// The options, variables and settings that would leave Claude Code without its guard.
import type { TetherError } from "../../core/errors.ts";
import { guardFailure, rejectArguments } from "../kit/launch-checks.ts";
import type { ClaudeArguments } from "./arguments.ts";
import type { ClaudeUserSettings } from "./user-settings.ts";

export const AGENT = "Claude Code";
export const VARIABLES_THAT_SKIP_HOOKS = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
const OFF_SWITCHES = {
  "--bare --safe-mode": "turns hooks off",
  "--bg --background --cloud --desktop --environment --tmux agents attach respawn remote-control":
    "runs the agent outside this process",
};

export function cannotGuard(why: string): TetherError {
  return guardFailure(AGENT, why);
}

/** Throws if this launch would have no guard, or could only have one against the user's wishes. */
export function rejectOffSwitches(args: ClaudeArguments, user: ClaudeUserSettings): void {
  rejectArguments(AGENT, args, OFF_SWITCHES);
  for (const name of VARIABLES_THAT_SKIP_HOOKS) {
    const source = user.sourceOfVariable(name);
    if (source) throw cannotGuard(`${name}, set in ${source}, turns hooks off. Unset it.`);
  }

  // The guard overrides `disableAllHooks`, which is only harmless if that wakes nothing else.
  const disabling = user.layerSetting("disableAllHooks");
  const hasOwnHooks = user.layers.some(
    ({ settings: { hooks, enabledPlugins, statusLine } }) =>
      statusLine || Object.keys({ ...hooks, ...enabledPlugins }).length > 0,
  );
  if (disabling?.settings.disableAllHooks && hasOwnHooks) {
    throw cannotGuard(
      `${disabling.source} sets disableAllHooks, and overriding it would also run the hooks that you turned off. ` +
        "Remove the setting, or those hooks.",
    );
  }
}
