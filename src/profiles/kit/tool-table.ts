// An agent's tools by name. One row says both what a call can do to the repository and how it is recorded.
import { names } from "../../core/text.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";
import type { RecordedAction } from "../../session/journal/events.ts";
import { effectOfUnknownTool } from "./unknown-tool.ts";

export interface ToolUse {
  tool: string;
  input: unknown;
  /** The folder that the call's paths start from. */
  cwd: string;
}

/**
 * One row. `Setup` is what some of an agent's effects depend on, such as its user's settings. A call that gets
 * no effect or no action from its row is taken as one of an unknown tool.
 */
export interface Tool<Setup = unknown> {
  kind: "shell" | "todo" | "asking" | "editing" | "other";
  effect(use: ToolUse, setup: Setup): ToolEffect | undefined;
  action?(use: ToolUse): RecordedAction | undefined;
}

/** The row of a tool whose input may hold a plan. It needs no setup. */
export interface PlanCarrier extends Tool {
  kind: "shell" | "todo";
  effect(use: ToolUse): ToolEffect | undefined;
}

/** A call, as the dispatcher takes it. Its effect may cost reads of files, so it is worked out when asked for. */
export interface AgentCall {
  input: unknown;
  asksUser: boolean;
  effect(): ToolEffect;
}

export class ToolTable<Setup> {
  private readonly tools: Map<string, Tool<Setup>>;
  private readonly isOwnNote: ((file: string, setup: Setup) => boolean) | undefined;

  /**
   * A key of `rows` is one name, or several with space between. `isOwnNote` tells the files that even a mere
   * question may write, such as the agent's memory.
   */
  constructor(rows: Record<string, Tool<Setup>>, isOwnNote?: (file: string, setup: Setup) => boolean) {
    this.tools = new Map(
      Object.entries(rows).flatMap(([key, tool]) => names(key).map((name) => [name, tool])),
    );
    this.isOwnNote = isOwnNote;
  }

  callOf(use: ToolUse, setup: Setup): AgentCall {
    const asksUser = this.tools.get(use.tool)?.kind === "asking";
    return { input: use.input, asksUser, effect: () => this.effectOf(use, setup) };
  }

  effectOf(use: ToolUse, setup: Setup): ToolEffect {
    const { isOwnNote } = this;
    const effect = this.tools.get(use.tool)?.effect(use, setup);
    if (!effect) return effectOfUnknownTool(use.tool, use.input, use.cwd);
    const areNotes =
      effect.kind === "edit" && isOwnNote && effect.edits.every(({ file }) => isOwnNote(file, setup));
    return areNotes ? { kind: "none" } : effect;
  }

  /** The effect of a call to a shell or to the to-do list, and nothing for any other. */
  effectOfPlanCarrier(use: ToolUse): ToolEffect | undefined {
    const tool = this.tools.get(use.tool);
    return tool && carriesPlans(tool) ? tool.effect(use) : undefined;
  }

  actionOf(use: ToolUse): RecordedAction {
    return this.tools.get(use.tool)?.action?.(use) ?? { kind: "other", tool: use.tool, input: use.input };
  }

  namesOf(kind: Tool["kind"]): string[] {
    return [...this.tools].flatMap(([name, tool]) => (tool.kind === kind ? name : []));
  }
}

function carriesPlans<Setup>(tool: Tool<Setup>): tool is PlanCarrier {
  return tool.kind === "shell" || tool.kind === "todo";
}
