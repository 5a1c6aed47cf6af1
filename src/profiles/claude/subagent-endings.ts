// Which subagents a hook event shows to have ended. One that is stopped, fails or reaches its limit of turns
// gets no SubagentStop, and is known only by what its parent is told.
import * as z from "zod";

/** The tools whose result may be that a subagent has ended. */
export const TOOLS_THAT_END_SUBAGENTS = ["Agent", "Task", "TaskStop"];

const NOTIFIED_TASK = /<task-notification>\s*<task-id>([^<]+)</g;

const eventSchema = z.object({
  hook_event_name: z.string(),
  agent_id: z.string().optional(),
  tool_name: z.string().optional(),
  prompt: z.string().catch(""),
  tool_response: z
    .object({ task_id: z.string(), agentId: z.string(), isAsync: z.boolean() })
    .partial()
    .catch({}),
});

export class SubagentEndings {
  /** Those that had a SubagentStop. Their notification comes later, when they may be at work again. */
  private readonly stopped = new Set<string>();

  in(event: unknown): string[] {
    const { hook_event_name, agent_id, tool_name, prompt, tool_response } = eventSchema.parse(event);
    const { task_id, agentId, isAsync } = tool_response;
    switch (hook_event_name) {
      case "SubagentStop":
      case "StopFailure":
        if (agent_id) this.stopped.add(agent_id);
        return agent_id ? [agent_id] : [];
      case "PostToolUse":
        return [tool_name === "TaskStop" ? task_id : isAsync ? undefined : agentId].filter(
          (id) => id !== undefined,
        );
      case "UserPromptSubmit":
        return [...prompt.matchAll(NOTIFIED_TASK)].flatMap(([, id = ""]) =>
          this.stopped.delete(id) ? [] : id,
        );
      default:
        return [];
    }
  }
}
