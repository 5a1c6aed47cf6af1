import { isDeepStrictEqual } from "node:util";
import type { ToolUse } from "./tool-table.ts";

/** Names the calls of one reply, for an agent whose hooks do not. */
export class CallIds {
  private readonly open = new Map<string, ToolUse>();

  /** Remembers a call that is about to run under this id. */
  add(id: string, use: ToolUse): void {
    this.open.set(id, use);
  }

  /** The id of a call that has run. If a hook has altered its input, it is taken for the first of its tool's. */
  take({ tool, input }: ToolUse): string {
    const ofTool = [...this.open].filter(([, use]) => use.tool === tool);
    const [id = ""] = ofTool.find(([, use]) => isDeepStrictEqual(use.input, input)) ?? ofTool[0] ?? [];
    this.open.delete(id);
    return id;
  }
}
