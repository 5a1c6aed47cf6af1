// The JSON of Claude Code's hooks, which other agents have taken over.
import * as z from "zod";
import { planPrintedBy } from "../../session/admission/plan-sightings.ts";
import { PLAN_NEED_NOT_RUN } from "../../session/agent-messages.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";
import type { Answer } from "./events.ts";
import type { ToolUse } from "./tool-table.ts";

/** The fields of every event. */
export const hookSchema = z.object({
  session_id: z.string(),
  transcript_path: z.string().nullish(),
  cwd: z.string(),
  /** Set for a subagent's events. */
  agent_id: z.string().optional(),
});

export function toolUseIn(hook: { tool_name: string; tool_input?: unknown; cwd: string }): ToolUse {
  return { tool: hook.tool_name, input: hook.tool_input, cwd: hook.cwd };
}

/** An answer, as a hook's output. One with no action makes no decision, as "allow" would skip the user's own prompt. */
export function hookOutput(hookEventName: string, answer: Answer): object {
  const specific = (fields: object): object => ({ hookSpecificOutput: { hookEventName, ...fields } });
  const refusal = specific({ permissionDecision: "deny", permissionDecisionReason: answer.tellAgent });
  switch (answer.action) {
    case "approve":
      return specific({ permissionDecision: "allow" });
    case "refuse":
      return refusal;
    case "halt":
      return { ...refusal, continue: false, systemMessage: answer.tellUser };
    case "resume":
      return { decision: "block", reason: answer.tellAgent };
    case undefined:
      return {
        ...(answer.tellAgent && specific({ additionalContext: answer.tellAgent })),
        systemMessage: answer.tellUser,
      };
  }
}

/**
 * The output that drops a call which the user would be asked about, if it prints a plan. It has done its job by
 * then.
 */
export function dropIfPlan(effect: ToolEffect | undefined): object | undefined {
  if (!effect || !planPrintedBy(effect)) return undefined;
  const decision = { behavior: "deny", message: PLAN_NEED_NOT_RUN };
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
}
