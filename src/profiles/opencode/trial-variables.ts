import { existsSync, mkdtempSync, readdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/**
 * The variables for a start of OpenCode that is only tether's: it fetches nothing, and leaves no lock to
 * stall the next.
 */
export function trialVariables(env: NodeJS.ProcessEnv, scratchFolder: string): Record<string, string> {
  // Its locks are in its state folder. A version manager in front of it still needs its own.
  const own = env.XDG_STATE_HOME || join(env.HOME ?? homedir(), ".local/state");
  const standIn = mkdtempSync(join(scratchFolder, "state-"));
  for (const name of existsSync(own) ? readdirSync(own) : []) {
    if (name !== "opencode") symlinkSync(join(own, name), join(standIn, name));
  }
  return { npm_config_offline: "true", OPENCODE_DISABLE_MODELS_FETCH: "1", XDG_STATE_HOME: standIn };
}
