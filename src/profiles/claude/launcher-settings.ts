// A script named `claude` may pass `--settings` of its own. Only the last such option counts, and that is
// tether's, so it has to carry the script's. They are read off the command line that the script really ran.
import { messageOf } from "../../core/errors.ts";
import { commandLinesWith } from "../../system/processes.ts";
import { ClaudeArguments } from "./arguments.ts";
import { cannotGuard } from "./off-switches.ts";
import { type ClaudeSettings, readSettingsOption } from "./user-settings.ts";

export const PASS_THEM_YOURSELF =
  "You can also pass them yourself, with `tether wrap claude --settings FILE`.";

/**
 * The `--settings` that the launcher added, if any. Call while the Claude Code that was given `ownFile` as
 * its settings is running.
 */
export function settingsAddedByLauncher(ownFile: string): ClaudeSettings | undefined {
  for (const { words, cwd } of commandLinesWith(ownFile)) {
    const value = new ClaudeArguments(words.slice(1, words.indexOf(ownFile) - 1)).value("--settings");
    if (value === undefined) continue;
    try {
      if (/^\/(?:dev|proc)\//.test(value)) throw new Error(`${value} can be read only by that process.`);
      return readSettingsOption(value, cwd);
    } catch (error) {
      throw cannotGuard(
        `the script that starts it passes --settings that tether cannot keep: ${messageOf(error)} ${PASS_THEM_YOURSELF}`,
      );
    }
  }
  return undefined;
}
