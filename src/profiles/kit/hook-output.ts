// Answers that Claude Code's hooks and Codex's spell alike.

import { planPrintedBy } from "../../session/admission/plan-sightings.ts";
import { PLAN_NEED_NOT_RUN } from "../../session/agent-messages.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";

/** Also how a call is let through: with no decision, as "allow" would skip the user's own permission prompt. */
export function withContext(hookEventName: string, additionalContext: string | undefined): object {
  return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
}

export function refusalOutput(permissionDecisionReason: string): object {
  return {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
  };
}

/** The user would be asked about this call. One that prints a plan has done its job, so it is dropped instead. */
export function answerPermissionRequest(effect: ToolEffect | undefined): object {
  if (!effect || !planPrintedBy(effect)) return {};
  const decision = { behavior: "deny", message: PLAN_NEED_NOT_RUN };
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
}
