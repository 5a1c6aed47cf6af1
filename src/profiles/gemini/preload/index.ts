// The preload, which Node runs before Gemini CLI. It wraps a few methods of Gemini's core, so that they ask the shim.
// No setting or command of Gemini's can undo that, and none of the user's files is involved.
import { readFileSync, realpathSync, writeSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { isMainThread } from "node:worker_threads";
import { messageOf } from "../../../core/errors.ts";
import type { PreloadOrders } from "../protocol.ts";
import { guardCalls } from "./calls.ts";
import { around, type Config, type Core } from "./core.ts";
import { refuse, refuseVersion } from "./refuse.ts";
import { Shim } from "./shim.ts";
import { followTurns } from "./turns.ts";

/** How Gemini's entry script imports its core, whose file has another name in each release. */
const CORE_IMPORT = /\bwriteToStderr\b[^\n]*= await import\("(\.\/[^"]+)"\)/;

export async function preload(orders: PreloadOrders): Promise<void> {
  const coreUrl = findCore();
  if (!coreUrl) return;
  if (orders.kind === "version") {
    const { version } = JSON.parse(readFileSync(new URL("../package.json", coreUrl), "utf8"));
    writeSync(1, `preloaded ${version}\n`);
    process.exit(0);
  }
  // Gemini's first process only starts a second, with one of these set.
  if (!process.env.GEMINI_CLI_NO_RELAUNCH && !process.env.SANDBOX) return;

  const shim = new Shim(orders);
  const core = await install(coreUrl, shim, () => {
    // What Gemini starts from here on, another `gemini` included, gets the user's own environment.
    if (orders.nodeOptions === undefined) delete process.env.NODE_OPTIONS;
    else process.env.NODE_OPTIONS = orders.nodeOptions;
  });
  // The shim can no longer end this process if it is gone, or has ended only Gemini's first.
  shim.listen((message) => core.coreEvents.emitFeedback("info", message)).catch(() => process.exit(1));
}

/** Nothing in any other program, such as the `npx` in front of Gemini. */
function findCore(): URL | undefined {
  try {
    const entry = realpathSync(process.argv[1] ?? "");
    const script = readFileSync(entry, "utf8");
    const core = isMainThread && script.includes("GEMINI_CLI_NO_RELAUNCH") && CORE_IMPORT.exec(script)?.[1];
    return core ? new URL(core, pathToFileURL(entry)) : undefined;
  } catch {
    return undefined;
  }
}

async function install(coreUrl: URL, shim: Shim, onSettled: () => void): Promise<Core> {
  const check = (config: Config): void => {
    rejectOffSwitches(config);
    onSettled();
  };
  try {
    const core: Core = await import(coreUrl.href);
    // This is the last thing that Gemini asks of its settings before it would restart in a sandbox.
    around(core.Config.prototype, "getRemoteAdminSettings", (original, config) => {
      check(config);
      return original();
    });
    around(core.Config.prototype, "initialize", (original, config) => {
      check(config);
      return original();
    });
    followTurns(core, shim);
    guardCalls(core, shim);
    return core;
  } catch (error) {
    refuseVersion(messageOf(error));
  }
}

/** Gemini has merged every source of settings by now: flags, variables, `.env` files, and those of each scope. */
function rejectOffSwitches(config: Config): void {
  if (config.getSandbox()?.command)
    refuse(
      "GEMINI_SANDBOX or the setting tools.sandbox restarts it where its guard cannot follow. Turn that off, or run without `tether wrap`.",
    );
  if (!config.getEnableHooks())
    refuse(
      "hooksConfig.enabled is false in your settings.json, the project's or an administrator's. Remove it, or ask its owner to.",
    );
}
