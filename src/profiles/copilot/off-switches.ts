// The ways in which Copilot CLI would run with no guard. Each is someone's choice, so none is overridden.
import { join, resolve } from "node:path";
import { parseLenientJson } from "../../core/json.ts";
import { readTextFile } from "../../system/files.ts";
import { checkoutOf, realDestination } from "../../system/paths.ts";
import type { AgentArguments } from "../kit/arguments.ts";
import { guardFailure, rejectArguments } from "../kit/launch-checks.ts";
import { valueIn } from "../kit/tools.ts";

export const AGENT = "Copilot CLI";

const ARGUMENTS = {
  "--cloud --connect --relay --ahp app": "runs the agent elsewhere",
  "--server --headless --ui-server --embedded-host --ahp-host --environment-host":
    "has it serve another program, which can start conversations with no hooks",
  workflow: "runs a script that no hook sees",
  "--worktree":
    "moves it to a folder whose settings may turn hooks off (`tether wrap -w` makes a worktree too)",
};
/** The project's settings. In the user's, `disableAllHooks` leaves a plugin's hooks on. */
const SETTINGS = [".github/copilot", ".claude"].flatMap((folder) => [
  join(folder, "settings.json"),
  join(folder, "settings.local.json"),
]);

/** Throws if it would start in `cwd` with no hooks, or would once its user had trusted that folder. */
export function rejectOffSwitches(args: AgentArguments, cwd: string): void {
  rejectArguments(AGENT, args, ARGUMENTS);
  const root = checkoutOf(realDestination(cwd)) ?? cwd;
  for (const path of SETTINGS.map((file) => resolve(root, file))) {
    const settings = parseLenientJson(readTextFile(path) ?? "{}");
    if ("value" in settings && valueIn(settings.value, "disableAllHooks") === true)
      throw guardFailure(
        AGENT,
        `disableAllHooks in ${path} turns hooks off. Take it out, or run without \`tether wrap\`.`,
      );
  }
}
