// The settings that are passed to one launch with `--settings`.
import type { HookEndpoint } from "../kit/profile.ts";
import { VARIABLES_THAT_SKIP_HOOKS } from "./off-switches.ts";
import { TOOLS_THAT_END_SUBAGENTS } from "./subagent-endings.ts";
import { TOOLS } from "./tools.ts";
import type { ClaudeSettings, ClaudeUserSettings } from "./user-settings.ts";

/**
 * The time limit of a hook that may be held. The default of ten minutes is too short, and Node's timers
 * overflow at 24.8 days.
 */
const LONGEST_HOLD_SECS = 20 * 24 * 3600;
const REPORT_SECS = 60;

type Hooks = Record<string, unknown[]>;

export function hookTo({ url, headers }: HookEndpoint, options: object = {}): object {
  return { type: "http", url, headers, timeout: REPORT_SECS, ...options };
}

export function guardHooks(endpoint: HookEndpoint): Hooks {
  const on = (options: object = {}, matcher?: string): unknown[] => [
    { matcher, hooks: [hookTo(endpoint, options)] },
  ];
  const waiting = { timeout: LONGEST_HOLD_SECS, statusMessage: "waiting for tether" };
  return {
    // Without `onFailure`, a dead shim, a time-out or a bad reply would let the tool run.
    UserPromptSubmit: on({ onFailure: "block" }),
    PreToolUse: on({ ...waiting, onFailure: "block" }),
    // Stop has no `onFailure`, since to block there is to call the model again.
    Stop: on(waiting),
    PermissionRequest: on({}, "Bash"),
    StopFailure: on(),
    SubagentStop: on(),
    MessageDisplay: on(),
    PostToolUse: on(
      waiting,
      [
        "ExitPlanMode",
        ...TOOLS.namesOf("editing"),
        ...TOOLS.namesOf("shell"),
        ...TOOLS_THAT_END_SUBAGENTS,
      ].join("|"),
    ),
    // A command that exits with an error has still run.
    PostToolUseFailure: on(waiting, TOOLS.namesOf("shell").join("|")),
    PostToolBatch: on(),
    Notification: on({}, "idle_prompt|permission_prompt|elicitation_dialog"),
    SessionEnd: on({}, "clear|resume"),
  };
}

/** The user's own `--settings`, with `hooks` added and everything pinned that could switch them off. */
export function withHooks(
  user: ClaudeUserSettings,
  own: ClaudeSettings,
  hooks: Hooks,
  { url }: HookEndpoint,
): ClaudeSettings {
  const merged: Hooks = { ...own.hooks };
  for (const [event, entries] of Object.entries(hooks))
    merged[event] = [...(merged[event] ?? []), ...entries];
  return {
    ...own,
    hooks: merged,
    disableAllHooks: false,
    env: {
      ...own.env,
      ...Object.fromEntries(VARIABLES_THAT_SKIP_HOOKS.map((name) => [name, "0"])),
      // A conversation sent to the background would leave this process, and its guard.
      CLAUDE_CODE_DISABLE_AGENT_VIEW: "1",
    },
    // With its sandbox on, Claude Code sends hooks through the sandbox's proxy. This opens our port alone.
    sandbox: {
      ...own.sandbox,
      network: {
        ...own.sandbox?.network,
        allowedDomains: [...(own.sandbox?.network?.allowedDomains ?? []), new URL(url).host],
      },
    },
    // The layers' lists are joined. Starting one where the user has none would block their hooks.
    ...((own.allowedHttpHookUrls ?? user.get("allowedHttpHookUrls")) && {
      allowedHttpHookUrls: [...(own.allowedHttpHookUrls ?? []), url],
    }),
  };
}

/** The same for settings that are changed during the run. Each key there replaces the one of `--settings`. */
export function changesWithHooks(
  user: ClaudeUserSettings,
  changes: Record<string, unknown>,
  hooks: Hooks,
  endpoint: HookEndpoint,
): Record<string, unknown> {
  const guarded: Record<string, unknown> = withHooks(user, changes, hooks, endpoint);
  return Object.fromEntries(Object.keys(changes).map((key) => [key, guarded[key]]));
}
