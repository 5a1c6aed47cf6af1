// Codex silently skips a hook unless it trusts its hash. So it is asked for the hashes of ours, and
// these are trusted on the command line, for one launch. The user's hooks keep the trust that they had.
import * as z from "zod";
import type { HookCommands } from "../kit/hook-command.ts";
import type { TrialRuns } from "../kit/trial-runs.ts";
import {
  type CodexConfiguration,
  type ConfigSources,
  type ListedHook,
  readConfiguration,
} from "./app-server.ts";
import { inlineToml } from "./inline-toml.ts";
import { cannotGuard } from "./off-switches.ts";

/** The time limit of a hook that may be held. A hold may last any time, and Codex requires a limit. */
const TEN_YEARS_SECS = 10 * 365 * 24 * 3600;

const ownHooksSchema = z
  .object({ state: z.record(z.string(), z.unknown()).optional() })
  .catchall(z.array(z.unknown()));

export interface TrustedHooks extends Pick<CodexConfiguration, "hasStatusLineProvider" | "mcpServers"> {
  /** The overrides to pass with `-c`, after the user's own. */
  overrides: string[];
  /** The user has hooks too. */
  hasOtherHooks: boolean;
}

/**
 * Adds our hooks to the user's own overrides, and trusts them. Throws unless Codex confirms that it will run
 * every hook.
 */
export async function trustHooks(
  runs: TrialRuns,
  sources: ConfigSources,
  commands: HookCommands,
): Promise<TrustedHooks> {
  const ask = (...overrides: string[]): ReturnType<typeof readConfiguration> =>
    readConfiguration(runs, { ...sources, overrides: [...sources.overrides, ...overrides] });
  const handlers = Object.entries(handlersOf(commands));
  const isOurs = ({ command }: ListedHook): boolean => handlers.some(([, ours]) => ours.command === command);

  // The last override of a key wins, so the user's go into ours. They come first, as trust goes by position.
  const hasOwnHooks = sources.overrides.some((override) => /^\s*hooks\b/.test(override));
  const own = ownHooksSchema.safeParse(hasOwnHooks ? (await ask()).overridden.hooks : {}).data;
  if (!own)
    throw cannotGuard("the hooks in your `-c` cannot be merged with tether's. Move them to config.toml.");
  const hooks = { ...own };
  for (const [event, handler] of handlers) hooks[event] = [...(own[event] ?? []), { hooks: [handler] }];

  const listed = (await ask(`hooks=${inlineToml(hooks)}`)).hooks.filter(isOurs);
  if (listed.length < handlers.length) throw hooksDoNotLoad(listed.length);
  // `enabled` outranks a switch in `/hooks`, which would be saved under the same key.
  const trust = listed.map(({ key, currentHash }) => [key, { enabled: true, trusted_hash: currentHash }]);
  const state = { ...own.state, ...Object.fromEntries(trust) };
  const overrides = [`hooks=${inlineToml({ ...hooks, state })}`, "features.hooks=true"];

  const { hooks: confirmed, hasStatusLineProvider, mcpServers } = await ask(...overrides);
  const willRun = confirmed.filter((hook) => isOurs(hook) && hook.enabled && hook.trustStatus === "trusted");
  if (willRun.length < handlers.length)
    throw cannotGuard(
      "it does not trust hooks that are passed to one launch. Look for a managed policy on hooks.",
    );
  return { overrides, hasStatusLineProvider, mcpServers, hasOtherHooks: !confirmed.every(isOurs) };
}

function handlersOf({ blocking, reporting }: HookCommands): Record<string, { command: string }> {
  const report = (name: string) => ({ type: "command", command: reporting(name) });
  const wait = (name: string) => ({ ...report(name), timeout: TEN_YEARS_SECS });
  const guard = (name: string) => ({ ...wait(name), command: blocking(name), onFailure: "block" });
  const hooks = {
    UserPromptSubmit: guard,
    PreModelRequest: wait,
    PreToolUse: guard,
    PermissionRequest: report,
    PostToolUse: report,
    Stop: wait,
    SubagentStop: report,
    Interrupt: report,
  };
  return Object.fromEntries(Object.entries(hooks).map(([name, handlerOf]) => [name, handlerOf(name)]));
}

function hooksDoNotLoad(loaded: number): Error {
  return cannotGuard(
    loaded > 0
      ? "this version lacks some of the hooks that tether needs. Run `codex update`."
      : "it loads none of tether's hooks. Look for `features.hooks = false` in a config.toml, " +
          "or a managed policy that sets allow_managed_hooks_only.",
  );
}
