// What Codex calls a thread: a conversation or a subagent. This reads its rollout, for the turn that its hooks name.
import type { ToolEffect } from "../../session/checkpoints.ts";
import type { Journal } from "../../session/journal/journal.ts";
import type { Logger } from "../../system/logger.ts";
import type { Dispatcher } from "../kit/dispatcher.ts";
import { Transcript } from "../kit/transcript.ts";
import { CodexRecorder } from "./recorder.ts";
import { openRollout, type RolloutEvent } from "./rollout.ts";

export interface CodexThreadParts {
  journal: Journal;
  log: Logger;
  /** Called once there is a rollout, or there is meant to be none. */
  onRolloutSettled(): void;
  /** Whether the user has hooks too. */
  hasOtherHooks(): boolean;
}

export class CodexThread {
  readonly id: string;
  readonly recorder: CodexRecorder;
  readonly rollout: Transcript;

  private readonly dispatcher: Dispatcher;
  private readonly parts: CodexThreadParts;
  private turn: string | undefined;
  private rolloutTurn: { turn: string; isPlanMode: boolean } | undefined;
  /** The folders of the commands that have not ended, by id. */
  private readonly commands = new Map<string, string>();

  constructor(id: string, dispatcher: Dispatcher, parts: CodexThreadParts) {
    this.id = id;
    this.dispatcher = dispatcher;
    this.parts = parts;
    this.recorder = new CodexRecorder(parts.journal, () => !dispatcher.isMain(id));
    this.rollout = new Transcript((path) =>
      openRollout(path, {
        onEvent: (event) => this.read(event),
        onLine: (record) => this.recorder.read(record),
        onPresent: parts.onRolloutSettled,
        log: parts.log,
      }),
    );
  }

  get isInPlanMode(): boolean {
    return this.rolloutTurn?.isPlanMode ?? false;
  }

  /** Resolves once the session has heard all that was said before a hook's event. */
  async catchUp(hook: { turn_id: string; transcript_path?: string | null; cwd: string }): Promise<void> {
    if (hook.turn_id !== this.turn) this.dispatcher.tell({ kind: "turnBegan", speaker: this.id });
    this.turn = hook.turn_id;
    this.recorder.follow(hook.turn_id, hook.cwd);
    if (hook.transcript_path) this.rollout.follow(hook.transcript_path);
    else this.parts.onRolloutSettled();
    await this.rollout.catchUp();
  }

  /** Watches a command that is about to run. Only the rollout says that one has failed: its hook is given the output alone. */
  watchCommand(id: string, cwd: string): void {
    this.commands.set(id, cwd);
  }

  private read(event: RolloutEvent): void {
    const { dispatcher, id: speaker } = this;
    if (event.kind === "turnStarted") {
      this.rolloutTurn = event;
      this.recorder.beginRolloutTurn(event.turn);
    }
    if (event.kind === "callEnded") {
      const cwd = this.commands.get(event.id);
      this.commands.delete(event.id);
      if (cwd && event.hasFailed) dispatcher.tell({ kind: "commandFailed", speaker, cwd });
      dispatcher.tell({ ...event, speaker });
    }
    // Anything else is history, such as a resumed or forked conversation brings.
    if (this.rolloutTurn?.turn !== this.turn) return;
    if (event.kind === "text") dispatcher.tell({ ...event, speaker, channel: "rollout" });
    if (event.kind === "planCommand") {
      const effect: ToolEffect = { kind: "shell", command: event.command, cwd: process.cwd() };
      dispatcher.tell({ kind: "callSeen", speaker, effect, channel: "rollout" });
    }
    if (event.kind !== "turnEnded") return;
    // If it still counts as working, no hook has said that the turn is over: the model's API failed, for one.
    if (dispatcher.isWorking(speaker)) void dispatcher.ask({ kind: "turnEnded", speaker });
    else if (dispatcher.isMain(speaker) && this.parts.hasOtherHooks())
      dispatcher.tell({ kind: "stopHooksEnded" });
  }
}
