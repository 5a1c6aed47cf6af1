// Fills the journal from pi's events. A resumed session's history sends none.
import { v4 as uuid } from "uuid";
import type { RecordedReply } from "../../session/journal/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { textOf } from "../kit/content.ts";
import type { ToolUse } from "../kit/tool-table.ts";
import type { EventOf, Reply } from "./events.ts";
import { hasFailedByExit, TOOLS } from "./tools.ts";

const REJECTED = /^(?:Validation failed for tool|Invalid arguments for tool|Tool \S+ not found)/;

export class PiRecorder {
  private readonly journal: Pick<Journal, "record">;
  private reply: RecordedReply;

  constructor(journal: Pick<Journal, "record">, fromSubagent: boolean) {
    this.journal = journal;
    this.reply = { id: uuid(), fromSubagent };
  }

  takeReply({ content, usage, provider, model }: Reply, cwd: string): void {
    this.reply = { ...this.reply, id: uuid() };
    const { journal, reply } = this;
    const at = Date.now();
    for (const part of content) {
      if (part?.type === "text") journal.record({ at, kind: "text", reply, text: part.text });
      if (part?.type === "thinking") journal.record({ at, kind: "thinking", reply, text: part.thinking });
      if (part?.type === "toolCall") this.takeCall(part.id, { tool: part.name, input: part.arguments, cwd });
    }
    if (!usage) return;
    const inputTokens = usage.input + usage.cacheRead + usage.cacheWrite;
    journal.record({
      at,
      kind: "usage",
      reply,
      model: `${provider}/${model}`,
      inputTokens,
      outputTokens: usage.output,
    });
  }

  /** Takes a call of the latest reply, or one that a call of that reply has made. */
  takeCall(callId: string, use: ToolUse): void {
    this.journal.record({
      at: Date.now(),
      kind: "call",
      reply: this.reply,
      callId,
      action: TOOLS.actionOf(use),
    });
  }

  takeResult(event: EventOf<"tool_execution_end">): void {
    const output = textOf(event.result.content);
    const failure = REJECTED.test(output) ? "syntax_error" : "tool_error";
    this.journal.record({
      at: Date.now(),
      kind: "result",
      callId: event.toolCallId,
      outcome: event.isError ? failure : "ok",
      output,
      failedByExit: hasFailedByExit(event) || undefined,
    });
  }
}
