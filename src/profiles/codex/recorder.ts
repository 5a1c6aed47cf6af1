// Fills the journal from one thread. Most of Codex's models call their tools from a script, and then the steps
// are the calls inside it. Only hooks announce those, and only the rollout has their results.
import type { RecordedAction, RecordedReply } from "../../session/journal/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { type CallResult, type RecordedLine, recordedLineIn } from "./recorded-lines.ts";
import { TOOLS } from "./tools.ts";

const SCRIPT_GOES_ON = "Script running";
const REFUSED_BY_HOOK = "blocked by PreToolUse hook";

export interface HookedCall {
  tool_name: string;
  tool_input?: unknown;
  tool_use_id: string;
  /** Set when Codex asks a second time about one call. */
  parent_tool_use_id?: string;
  cwd: string;
}

export class CodexRecorder {
  private readonly journal: Pick<Journal, "record">;
  private readonly isSubagent: () => boolean;
  /** The turns that hooks have named. Any other is history, such as a resumed or forked thread brings. */
  private ownTurns: string[] = [];
  private cwd = "/";
  private rolloutTurn = "";
  private replyCount = 0;
  /** The reply that made the latest call, and whether a script of its has called a tool. */
  private caller: { reply: RecordedReply; hasInnerCalls: boolean } | undefined;
  private readonly scripts = new Map<string, { at: number; reply: RecordedReply; action: RecordedAction }>();
  /** The calls that have no result yet. */
  private readonly unanswered = new Map<string, "direct" | "inner">();

  constructor(journal: Pick<Journal, "record">, isSubagent: () => boolean) {
    this.journal = journal;
    this.isSubagent = isSubagent;
  }

  /** Marks a turn as one to record. The turn before is kept too, as its last lines may not have been read. */
  follow(turn: string, cwd: string): void {
    if (!this.ownTurns.includes(turn)) this.ownTurns = [...this.ownTurns.slice(-1), turn];
    this.cwd = cwd;
  }

  beginRolloutTurn(turn: string): void {
    this.rolloutTurn = turn;
    this.scripts.clear();
    this.unanswered.clear();
  }

  read(record: unknown): void {
    const line = this.ownTurns.includes(this.rolloutTurn) ? recordedLineIn(record, this.cwd) : undefined;
    if (!line) return;
    if (line.kind === "call") this.takeCall(line);
    else if (line.kind === "completed") this.answer(line, line.at);
    else if (line.kind === "returned") this.takeReturn(line, line.at);
    else this.journal.record({ ...line, reply: this.reply });
    // Usage is the last line of a reply.
    if (line.kind === "usage") this.replyCount++;
  }

  /** Records a call that a hook says is about to run. */
  ask({ tool_name, tool_input, tool_use_id: callId, parent_tool_use_id: parent, cwd }: HookedCall): void {
    if (!this.caller || parent || this.unanswered.has(callId)) return;
    this.caller.hasInnerCalls = true;
    this.unanswered.set(callId, "inner");
    const action = TOOLS.actionOf({ tool: tool_name, input: tool_input, cwd });
    this.journal.record({ at: Date.now(), kind: "call", reply: this.caller.reply, callId, action });
  }

  refuse(call: HookedCall, output: string): void {
    this.answer(
      { callId: call.parent_tool_use_id ?? call.tool_use_id, outcome: "tool_error", output },
      Date.now(),
    );
  }

  /** Records that a hook says this call has run. That is all there is about an inner call to a minor tool. */
  finish({ tool_use_id: callId }: HookedCall, response: unknown): void {
    if (this.unanswered.get(callId) !== "inner") return;
    const output = typeof response === "string" ? response : (JSON.stringify(response) ?? "");
    this.answer({ callId, outcome: "ok", output }, Date.now());
  }

  private get reply(): RecordedReply {
    return { id: `${this.rolloutTurn} ${this.replyCount}`, fromSubagent: this.isSubagent() };
  }

  private takeCall({ at, callId, action, isScript }: RecordedLine & { kind: "call" }): void {
    const { reply } = this;
    if (this.caller?.reply.id !== reply.id) this.caller = { reply, hasInnerCalls: false };
    if (isScript) {
      this.scripts.set(callId, { at, reply, action });
      return;
    }
    this.unanswered.set(callId, "direct");
    this.journal.record({ at, kind: "call", reply, callId, action });
  }

  private takeReturn(result: CallResult, at: number): void {
    const { callId, outcome, output } = result;
    if (this.unanswered.has(callId)) this.answer(result, at);
    const script = this.scripts.get(callId);
    if (!script) return;
    this.scripts.delete(callId);

    // An inner call that fails before it starts, or is left running, is told of only by its script's end.
    const hasFailed = outcome !== "ok";
    const isOver = hasFailed || (this.scripts.size === 0 && !output.startsWith(SCRIPT_GOES_ON));
    const inner = isOver ? [...this.unanswered].filter(([, kind]) => kind === "inner") : [];
    for (const [id] of inner) this.answer({ ...result, callId: id }, at);
    const isExplained = hasFailed ? output.includes(REFUSED_BY_HOOK) : this.caller?.hasInnerCalls;
    if (inner.length > 0 || isExplained) return;
    this.journal.record({ ...script, kind: "call", callId });
    this.answer(result, at);
  }

  private answer({ callId, outcome, output, failedByExit }: CallResult, at: number): void {
    this.unanswered.delete(callId);
    this.journal.record({ at, kind: "result", callId, outcome, output, failedByExit });
  }
}
