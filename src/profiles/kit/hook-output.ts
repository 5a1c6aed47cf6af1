// Answers that Claude Code's hooks and Codex's spell alike.

import { planPrintedBy } from "../../session/admission/plan-sightings.ts";
import { PLAN_NEED_NOT_RUN } from "../../session/agent-messages.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";

/**
 * An answer that adds context and makes no decision. It lets a call through, as "allow" would skip the user's
 * own permission prompt.
 */
export function withContext(hookEventName: string, additionalContext: string | undefined): object {
  return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
}

export function refusalOutput(permissionDecisionReason: string): object {
  return {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
  };
}

/**
 * The answer when the user would be asked about a call. A call that prints a plan has done its job, so it is
 * dropped instead.
 */
export function answerPermissionRequest(effect: ToolEffect | undefined): object {
  if (!effect || !planPrintedBy(effect)) return {};
  const decision = { behavior: "deny", message: PLAN_NEED_NOT_RUN };
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
}
