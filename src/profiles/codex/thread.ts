// What Codex calls a thread: a conversation or a subagent, with its turn, its calls and its rollout.
import { once } from "node:events";
import { MAIN_AGENT, type ToolAnswer, type ToolEffect } from "../../session/checkpoints.ts";
import type { Journal } from "../../session/journal/journal.ts";
import type { Session } from "../../session/session.ts";
import type { Logger } from "../../system/logger.ts";
import type { JsonlTail } from "../kit/jsonl-tail.ts";
import { CodexRecorder } from "./recorder.ts";
import { followRollout, type RolloutEvent } from "./rollout.ts";

export interface CodexThreadParts {
  session: Session;
  journal: Journal;
  log: Logger;
  onRolloutPresent(): void;
  /** The rollout shows that the turn is over, and no hook has said so: the model's API failed, for one. */
  onSilentEnd(thread: CodexThread): void;
  /** The rollout shows that the main thread's turn is over, and so its stop hooks are. */
  onHooksEnded(): void;
}

export class CodexThread {
  /** The name by which the session knows this thread. */
  author: string;
  /** The number of its model's latest message. */
  reply = 0;
  /** The reply in which the session ended this turn. */
  haltedIn: number | undefined;
  isWorking = false;
  readonly recorder: CodexRecorder;

  private readonly parts: CodexThreadParts;
  private turn: string | undefined;
  private turnGoesOn = new AbortController();
  private rollout: JsonlTail | undefined;
  private rolloutTurn: { turn: string; isPlanMode: boolean } | undefined;
  private readonly asking = new Set<Promise<unknown>>();
  /** The calls that were allowed to change something, by id. */
  private readonly running = new Map<string, ToolEffect["kind"]>();
  /** The folders of the commands that have not ended, reads included, by id. */
  private readonly commands = new Map<string, string>();
  private pendingNotices: string[] = [];

  constructor(author: string, parts: CodexThreadParts) {
    this.author = author;
    this.parts = parts;
    this.recorder = new CodexRecorder(parts.journal, () => this.author !== MAIN_AGENT);
  }

  get isInPlanMode(): boolean {
    return this.rolloutTurn?.isPlanMode ?? false;
  }

  /** Resolves once the session has heard all that was said before a hook's event. */
  async catchUp(turn: string, rolloutPath: string | null | undefined): Promise<void> {
    if (turn !== this.turn) {
      this.turn = turn;
      this.haltedIn = undefined;
    }
    if (rolloutPath && rolloutPath !== this.rollout?.path) {
      const { log, onRolloutPresent: onPresent } = this.parts;
      void this.rollout?.close();
      this.rollout = followRollout(rolloutPath, {
        onEvent: (event) => this.read(event),
        onLine: (record) => this.recorder.read(record),
        onPresent,
        log,
      });
    }
    await this.rollout?.catchUp();
  }

  /**
   * Asks the session about a call. `parent` is the command that the call is made for, which has nothing more
   * to do itself.
   */
  async ask(
    call: { id: string; parent?: string; effect: ToolEffect },
    signal: AbortSignal,
  ): Promise<ToolAnswer> {
    const { session } = this.parts;
    const { id, parent, effect } = call;
    const isChange = !session.runsFreely(effect);
    if (parent) this.running.delete(parent);
    const answer = await this.keepWaiting(signal, async (cancelled) => {
      if (isChange) await session.of(this.author).awaitPlan(cancelled);
      return session.beforeTool({ effect, author: this.author, reply: this.reply }, cancelled);
    });
    if (answer.allowed && isChange) this.running.set(id, effect.kind);
    if (answer.allowed && effect.kind === "shell") this.commands.set(id, effect.cwd);
    if (!answer.allowed && answer.endTurn) this.haltedIn ??= this.reply;
    return answer;
  }

  /** Keeps a call waiting until its turn ends. */
  async waitForTurnEnd(signal: AbortSignal): Promise<void> {
    await this.keepWaiting(signal, async (cancelled) => cancelled.aborted || once(cancelled, "abort"));
  }

  async endCall(id: string): Promise<void> {
    this.running.delete(id);
    await this.reportIfQuiet({ isLate: false });
    const explanation = await this.parts.session.explainFailures(this.author);
    if (explanation) this.pendingNotices.push(explanation);
  }

  /**
   * Codex hands a script back to its model after half a minute, even if a call in it is held. The model
   * would then poll for as long as the hold lasts, so its request waits here instead.
   */
  async beforeReply(reply: number): Promise<void> {
    this.isWorking = true;
    const wasHeld = this.asking.size > 0;
    while (this.asking.size > 0) await Promise.allSettled(this.asking);
    this.reply = reply;
    if (wasHeld) return;
    // A call that failed gets no hook. Only a command can outlast its reply.
    for (const [id, kind] of this.running) if (kind !== "shell") this.running.delete(id);
    await this.reportIfQuiet();
  }

  /** Takes all running calls as ended, since no hook will say more of them. */
  async endCalls(): Promise<void> {
    this.running.clear();
    await this.reportIfQuiet();
  }

  /** Ends the turn, and cancels the calls that are still waiting. */
  async endTurn(): Promise<void> {
    this.isWorking = false;
    this.turnGoesOn.abort();
    // A hook of the user's can still send the thread back to work.
    this.turnGoesOn = new AbortController();
    await Promise.allSettled(this.asking);
    await this.endCalls();
  }

  /** `text`, after the notices that came up at events whose answers cannot reach the model. */
  withNotices(text?: string): string {
    return [...this.pendingNotices.splice(0), text ?? ""].join("\n").trim();
  }

  async close(): Promise<void> {
    await this.rollout?.catchUp();
    await this.rollout?.close();
  }

  private keepWaiting<T>(signal: AbortSignal, wait: (cancelled: AbortSignal) => Promise<T>): Promise<T> {
    const waiting = wait(AbortSignal.any([signal, this.turnGoesOn.signal])).finally(() =>
      this.asking.delete(waiting),
    );
    this.asking.add(waiting);
    return waiting;
  }

  /** Only the answer to the end of a call reaches the model before its next reply. */
  private async reportIfQuiet(when = { isLate: true }): Promise<void> {
    if (this.running.size > 0 || this.asking.size > 0) return;
    const notice = await this.parts.session.afterTool(this.author, when);
    if (notice) this.pendingNotices.push(notice);
  }

  /** Only the rollout says that a command has failed: its hook is given the output alone. */
  private noteEnd({ id, hasFailed }: RolloutEvent & { kind: "callEnded" }): void {
    const cwd = this.commands.get(id);
    if (cwd && hasFailed) this.parts.session.commandFailed(this.author, cwd);
    this.commands.delete(id);
    this.running.delete(id);
  }

  private read(event: RolloutEvent): void {
    const { session, onSilentEnd } = this.parts;
    if (event.kind === "turnStarted") {
      this.rolloutTurn = event;
      this.recorder.beginRolloutTurn(event.turn);
    }
    if (event.kind === "callEnded") this.noteEnd(event);
    // Anything else is history, such as a resumed or forked conversation brings.
    if (this.rolloutTurn?.turn !== this.turn) return;
    const source = { channel: "rollout", author: this.author };
    if (event.kind === "text") session.hear({ text: event.text, ...source });
    if (event.kind === "planCommand")
      session.hearCall({ kind: "shell", command: event.command, cwd: process.cwd() }, source);
    if (event.kind === "turnEnded" && this.isWorking) onSilentEnd(this);
    else if (event.kind === "turnEnded" && this.author === MAIN_AGENT) this.parts.onHooksEnded();
  }
}
