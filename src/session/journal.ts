// The record of a wrapped session. Nothing here throws or waits: a failure to record is logged.
import type { GateResult, Outcome, Turn } from "../core/record.ts";
import { SessionStore } from "../store/session-store.ts";
import { type Write, WriteBehind } from "../store/write-behind.ts";
import type { Logger } from "../system/logger.ts";
import { ownIdentity } from "../system/processes.ts";
import { databasePath, type Workspace } from "../system/workspace.ts";

export interface JournalParts {
  workspace: Workspace;
  id: string;
  agent: string;
  cwd: string;
  log: Logger;
}

export class Journal {
  private readonly parts: JournalParts;
  private readonly writes: WriteBehind;
  private steps = 0;
  private lastMessage = "";

  constructor(parts: JournalParts) {
    this.parts = parts;
    this.writes = new WriteBehind(databasePath(parts.workspace), parts.log);
  }

  /** With no goal, the first prompt becomes it. */
  begin(goal = ""): void {
    const { id, agent, cwd, workspace } = this.parts;
    const session = { id, agent, cwd, goal, worktree: workspace.worktree, owner: ownIdentity() };
    this.writes.add(inStore((store) => store.create({ ...session, kind: "wrap", state: "RUNNING" })));
  }

  /** Keeps each result as evidence, and a `gate_fail` step unless all passed. */
  gatesRan(results: GateResult[], tree: string | null, toldAgent: string | undefined): void {
    const asked = { tree, step: this.steps + 1, at: Date.now() };
    for (const result of results)
      this.writes.add(inStore((store) => store.turns.addEvidence(this.parts.id, { ...result, ...asked })));
    const failed = results.find(({ outcome }) => outcome !== "passed");
    if (failed) this.addStep({ eventType: "gate_fail", output: toldAgent ?? failed.output, text: "" });
  }

  turnEnded(lastMessage: string): void {
    this.lastMessage = lastMessage;
    this.addStep({ eventType: "completed", output: "", text: lastMessage });
  }

  /** Writes all that is left; only the first call counts. COMPLETED with no text takes the last message. */
  end(outcome: Outcome): void {
    const text = outcome.text || (outcome.state === "COMPLETED" ? this.lastMessage : "");
    this.writes.close(inStore((store) => store.end(this.parts.id, { ...outcome, text })));
  }

  private addStep(said: Pick<Turn, "eventType" | "output" | "text">): void {
    const step = ++this.steps;
    const unknown = { thinking: "", inputTokens: 0, outputTokens: 0, replay: null, durationMs: 0 };
    const turn = { ...unknown, ...said, step, reply: step, toolCmd: "done", toolStdin: null, at: Date.now() };
    this.writes.add(inStore((store) => store.turns.add(this.parts.id, turn)));
  }
}

function inStore(write: (store: SessionStore) => void): Write {
  return (database) => write(new SessionStore(database));
}
