import { AcpConversations } from "./acp-conversations.ts";
import { type AcpMessage, lineOf, messageOn, type RequestId } from "./acp-messages.ts";
import type { AgentPipes, Editor, EditorGuard } from "./editor.ts";
import { asMarkdown, awaitLastOutput, readLines, writeToEditor } from "./lines.ts";

/** A prompt that the editor has not had its response to. */
interface Turn {
  sessionId: string;
  /** Aborts when the user cancels it, or prompts again. */
  cutShort: AbortController;
}

/** An editor that speaks the Agent Client Protocol. This shim's agent has one of its conversations at a time. */
export class AcpEditor implements Editor {
  private readonly unshown: string[] = [];
  private readonly turns = new Map<RequestId, Turn>();
  private agent: AgentPipes | undefined;
  private guard: EditorGuard = {};
  private conversations: AcpConversations | undefined;
  private conversation: string | undefined;

  connect(agent: AgentPipes, guard: EditorGuard, env: NodeJS.ProcessEnv): void {
    const conversations = new AcpConversations({ send: (message) => this.toAgent(message) }, env);
    this.agent = agent;
    this.guard = guard;
    this.conversations = conversations;
    readLines(process.stdin, (line) => {
      const message = messageOn(line);
      if (message) conversations.fromEditor(message);
      else agent.stdin.write(`${line}\n`);
    });
    process.stdin.on("end", () => {
      agent.stdin.end();
      conversations.close();
    });
    readLines(agent.stdout, (line) => {
      const message = messageOn(line);
      if (message) void this.fromAgent(message);
      else writeToEditor(line);
    });
  }

  show(message: string): void {
    const { conversation: sessionId } = this;
    if (sessionId === undefined) this.unshown.push(message);
    else {
      const content = { type: "text", text: `\n\n${asMarkdown(message)}\n\n` };
      const update = { sessionUpdate: "agent_message_chunk", content };
      writeToEditor(lineOf({ method: "session/update", params: { sessionId, update } }));
    }
  }

  close(): Promise<void> {
    this.conversations?.close();
    return awaitLastOutput(this.agent?.stdout);
  }

  private toAgent(message: AcpMessage): void {
    const { id, method = "", params } = message;
    if (["session/prompt", "session/cancel", "session/close"].includes(method))
      for (const { cutShort } of this.turns.values()) cutShort.abort();
    if (method === "session/prompt" && id !== undefined && params?.sessionId) {
      this.conversation = params.sessionId;
      this.turns.set(id, { sessionId: params.sessionId, cutShort: new AbortController() });
      for (const each of this.unshown.splice(0)) this.show(each);
    }
    this.agent?.stdin.write(`${lineOf(message)}\n`);
  }

  /** The response to a prompt waits for the guard, so that a hold, the gates and any more work are all in the one turn. */
  private async fromAgent(message: AcpMessage): Promise<void> {
    const { id, method, result } = message;
    const turn = id === undefined || method ? undefined : this.turns.get(id);
    if (id === undefined || !turn) return this.conversations?.fromOwnAgent(message);

    const { signal } = turn.cutShort;
    const text = await this.guard.afterTurn?.(signal);
    if (text) {
      const params = { sessionId: turn.sessionId, prompt: [{ type: "text", text }] };
      this.agent?.stdin.write(`${lineOf({ id, method: "session/prompt", params })}\n`);
      return;
    }
    this.turns.delete(id);
    if (result && signal.aborted) result.stopReason = "cancelled";
    this.conversations?.fromOwnAgent(message);
  }
}
