// The record of a wrapped session. Nothing here throws or waits: a failure to record is logged.

import { excerpt } from "../../core/excerpt.ts";
import { keepFailingLines } from "../../core/failing-lines.ts";
import { Exchanges } from "../../memory/episodes/exchanges.ts";
import { type MemoryParts, SessionMemory } from "../../memory/session-memory.ts";
import { NoteStore, type SessionNote } from "../../memory/sqlite/note-store.ts";
import type { GateResult, SessionOutcome } from "../../store/record.ts";
import { SessionStore } from "../../store/session-store.ts";
import { WriteBehind } from "../../store/write-behind.ts";
import type { Logger } from "../../system/logger.ts";
import { ownIdentity } from "../../system/processes.ts";
import { databasePath, type Workspace } from "../../system/workspace.ts";
import { commandLineOf } from "./command-line.ts";
import type { AgentEvent, EventOf } from "./events.ts";
import { Steps } from "./steps.ts";
import { TimeOrder } from "./time-order.ts";
import { ToolUses } from "./tool-uses.ts";

const OUTPUT_LENGTH = 4000;
const WORDS_LENGTH = 16_000;

export interface JournalParts extends Pick<MemoryParts, "settings" | "takesPrompts"> {
  workspace: Workspace;
  id: string;
  agent: string;
  cwd: string;
  log: Logger;
}

export class Journal {
  /** The session's memory. Its writes share this record's queue, and it hears of tools and gates from here. */
  readonly memory: SessionMemory;

  private readonly parts: JournalParts;
  private readonly toolUses: ToolUses;
  private readonly writes: WriteBehind;
  private readonly steps = new Steps();
  private readonly exchanges: Exchanges;
  private readonly order = new TimeOrder(() => this.writeSteps());
  private goal = "";
  private model: string | undefined;
  private lastMessage = "";
  private turn: "over" | "unfinished" | "paused" = "over";
  private areGatesFailing = false;

  constructor(parts: JournalParts) {
    this.parts = parts;
    this.exchanges = new Exchanges(parts.id);
    const writes = new WriteBehind(databasePath(parts.workspace), parts.log);
    this.writes = writes;
    this.toolUses = new ToolUses(parts.workspace.worktree);
    this.memory = new SessionMemory({
      ...parts,
      sessionId: parts.id,
      writer: {
        add: (write) => writes.add(write),
        addNow: (write) => writes.addNow(write),
        addInOrder: (at, write) => this.schedule(at, () => writes.add(write)),
        caughtUp: () => writes.caughtUp(),
        connection: () => writes.connection(),
      },
    });
  }

  /** Creates the record. With no goal, the first prompt becomes it. */
  begin(goal = ""): void {
    const { id, agent, cwd, workspace } = this.parts;
    const session = { id, agent, cwd, goal, worktree: workspace.worktree };
    this.goal = goal;
    this.write((store) => store.create({ ...session, kind: "wrap", state: "RUNNING", owner: ownIdentity() }));
    this.memory.begin();
  }

  /** Records an event by its time, as events may come late and out of order. */
  record(event: AgentEvent): void {
    this.guarded(() => this.schedule(event.at, this.prepare(event)));
  }

  /** Keeps each result as evidence, and a `gate_fail` step unless all passed. */
  gatesRan(results: GateResult[], tree: string | null, toldAgent: string | undefined): void {
    const at = Date.now();
    this.guarded(() => this.memory.gatesRan(results, tree));
    this.schedule(at, () => {
      const asked = { tree, at, step: this.steps.finishing };
      for (const result of results)
        this.write((store) => store.turns.addEvidence(this.parts.id, { ...result, ...asked }));
      const failed = results.find(({ outcome }) => outcome !== "passed");
      this.areGatesFailing = failed !== undefined;
      if (failed) this.steps.finish("gate_fail", excerpt(toldAgent ?? failed.output, WORDS_LENGTH), at);
    });
  }

  /** Records a `completed` step, unless the turn has ended because its gates kept failing. */
  turnEnded(lastMessage: string, gatesExhausted = false): void {
    const at = Date.now();
    this.guarded(() => this.memory.turnEnded(lastMessage, { gatesExhausted }));
    this.schedule(at, () => {
      if (this.areGatesFailing) return;
      const text = excerpt(lastMessage, WORDS_LENGTH);
      this.steps.finish("completed", text, at);
      this.takeLastMessage(text, "over", at);
    });
  }

  /** Whether a part of the record could not be written. */
  get hasGaps(): boolean {
    return this.writes.hasGaps;
  }

  /** Writes all that is left; only the first call counts. COMPLETED with no text takes the last message. */
  end(outcome: SessionOutcome): void {
    this.guarded(() => {
      this.memory.end(outcome);
      this.memory.rest();
    });
    this.order.releaseAll();
    // It has exited without waiting for what ran in the background.
    if (this.turn === "paused" && outcome.state === "COMPLETED")
      this.steps.finish("completed", this.lastMessage, Date.now());
    this.steps.abandonCalls();
    this.writeSteps();
    const text = outcome.text || (outcome.state === "COMPLETED" ? this.lastMessage : "");
    this.writes.close((database) => new SessionStore(database).end(this.parts.id, { ...outcome, text }));
  }

  /** Cuts an event down at once, so that no long text waits for its turn. Returns what to do then. */
  private prepare(event: AgentEvent): () => void {
    switch (event.kind) {
      case "prompt": {
        const text = excerpt(event.text, WORDS_LENGTH);
        if (!this.goal) this.takeGoal(text);
        return this.takePrompt.bind(this, text);
      }
      case "conversationLeft":
        return () => {
          this.turn = "over";
          this.exchanges.leaveConversation();
        };
      case "paused":
        this.memory.turnEnded(event.lastMessage);
        return this.takeLastMessage.bind(this, excerpt(event.lastMessage, WORDS_LENGTH), "paused", event.at);
      case "text":
      case "thinking":
        return this.steps.say.bind(this.steps, { ...event, text: excerpt(event.text, WORDS_LENGTH) });
      case "usage":
        return this.takeUsage.bind(this, event);
      case "call": {
        const { action, ...call } = event;
        const line = commandLineOf(action, this.parts.workspace.worktree);
        this.toolUses.call(event, line.toolCmd ?? "");
        return this.steps.call.bind(this.steps, call, line);
      }
      case "result": {
        const cut = event.failedByExit && keepFailingLines;
        const result = { ...event, output: excerpt(event.output, OUTPUT_LENGTH, cut) };
        const use = this.toolUses.answer(result);
        if (use) this.memory.toolEnded(use);
        return this.takeResult.bind(this, result);
      }
    }
  }

  private takePrompt(text: string): void {
    const { id } = this.parts;
    const kind = this.turn === "unfinished" ? "correction" : "prompt";
    const afterStep = this.steps.count;
    this.turn = "unfinished";
    this.areGatesFailing = false;
    this.steps.beginTurn();
    this.exchanges.hear(text);
    this.write((store) => store.turns.tell(id, kind, text, afterStep));
  }

  private takeGoal(goal: string): void {
    this.goal = goal;
    this.write((store) => store.amend(this.parts.id, { goal }));
  }

  private takeLastMessage(text: string, turn: "over" | "paused", at: number): void {
    this.turn = turn;
    this.lastMessage = text || this.lastMessage;
    if (text.trim() === "") return;
    const { id, request = this.goal } = this.exchanges.answer(text) ?? {};
    this.keep({ kind: "deliverable", id, at, key: request, text });
  }

  private takeUsage(usage: EventOf<"usage">): void {
    const { model, reply } = usage;
    this.steps.use(usage);
    if (!model || model === this.model || reply.fromSubagent) return;
    this.model = model;
    this.write((store) => store.amend(this.parts.id, { model }));
  }

  private takeResult(result: EventOf<"result">): void {
    const turn = this.steps.answer(result);
    if (turn?.toolCmd) this.keep({ kind: "output", step: turn.step, key: turn.toolCmd, text: turn.output });
  }

  private writeSteps(): void {
    for (const turn of this.steps.takeChanged()) this.write((store) => store.turns.add(this.parts.id, turn));
  }

  private keep(note: Omit<SessionNote, "sessionId">): void {
    if (note.text.trim() === "") return;
    this.writes.add((database) => new NoteStore(database).keep({ ...note, sessionId: this.parts.id }));
  }

  private write(write: (store: SessionStore) => void): void {
    this.writes.add((database) => write(new SessionStore(database)));
  }

  private schedule(at: number, act: () => void): void {
    this.order.add(at, () => this.guarded(act));
  }

  private guarded(act: () => void): void {
    try {
      act();
    } catch (error) {
      this.parts.log.warn({ err: error }, "an event was not recorded");
    }
  }
}
