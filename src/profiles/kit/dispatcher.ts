// Takes an agent's events to the session's checkpoints and to the journal, in the order that those need.
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { MAIN_AGENT, type ToolEffect } from "../../session/checkpoints.ts";
import type { Journal } from "../../session/journal/journal.ts";
import type { Session } from "../../session/session.ts";
import { AllowedCalls } from "./allowed-calls.ts";
import type { Answer, CallEvent, Question, Report, Whereabouts } from "./events.ts";
import { Speaker } from "./speaker.ts";

/** How agents differ in the way that they make calls. */
export interface Habits {
  /** The calls of one reply ask side by side, so a change may overtake the call that states its plan. */
  asksSideBySide: boolean;
  /** Whether it sends `callsEnded`. If not, it sends `reply`, and a `callRan` that leaves none running ends them. */
  endsCallsTogether: boolean;
  /** Set if the answer to an allowed call cannot carry words. They then go with the answer to `callsEnded`. */
  hearsOnlyAfterCalls?: boolean;
  /** Set if no hook can end a turn. A model that goes on after a halt is then left waiting, and the user is shown why. */
  showStall?(notice: string | undefined): void;
  /** The key with which the user ends such a turn, if it is not Esc. */
  interruptKey?: string;
}

type QuestionOf<Kind extends Question["kind"]> = Extract<Question, { kind: Kind }>;

export class Dispatcher {
  private readonly session: Session;
  private readonly journal: Pick<Journal, "record">;
  private readonly habits: Habits;
  private readonly speakers = new Map<string, Speaker>();
  private readonly allowed = new AllowedCalls();
  private main: string | undefined;
  private replies = 0;
  private resumption: string | undefined;

  constructor({ session, journal }: { session: Session; journal: Pick<Journal, "record"> }, habits: Habits) {
    this.session = session;
    this.journal = journal;
    this.habits = habits;
  }

  /** The conversation that the user is in. */
  get conversation(): string | undefined {
    return this.main;
  }

  tell(event: Report): void {
    const { session } = this;
    const author = "speaker" in event ? this.authorOf(event.speaker) : MAIN_AGENT;
    switch (event.kind) {
      case "moved":
        this.moveTo(event);
        break;
      case "conversationLeft":
        this.leaveConversation();
        break;
      case "turnBegan":
        this.speakerOf(event.speaker).haltedIn = undefined;
        break;
      case "text":
        session.hear({ text: event.text, channel: event.channel, author });
        break;
      case "callSeen":
        session.hearCall(event.effect, { channel: event.channel, author });
        break;
      case "callEnded":
        this.speakerOf(event.speaker).running.delete(event.id);
        break;
      case "commandFailed":
        session.commandFailed(author, event.cwd);
        break;
      case "userAsked":
        session.asksUser(event.pause, author);
        break;
      case "userAnswered":
        session.userAnswered();
        break;
      case "interrupted":
        session.endTurn();
        break;
      case "stopHooksEnded":
        void session.verifyAfterHooks();
        break;
    }
  }

  /** Resolves when the agent may go on. `signal` aborts if it stops waiting. */
  async ask(event: Question, signal: AbortSignal = new AbortController().signal): Promise<Answer> {
    switch (event.kind) {
      case "prompt":
        return this.prompt(event);
      case "call":
        return this.beforeCall(event, signal);
      case "callRan":
        return this.afterCall(event, signal);
      case "callsEnded":
        return this.afterCalls(event.speaker);
      case "stop":
        return this.stop(event, signal);
      case "reply":
        return this.beforeReply(event.speaker);
      case "turnEnded":
        return this.endTurn(event.speaker);
      case "subagentEnded":
        return this.endSubagent(event.speaker);
    }
  }

  isMain(speaker: string): boolean {
    return this.authorOf(speaker) === MAIN_AGENT;
  }

  /** Whether a speaker has had a `reply` since its turn last ended. */
  isWorking(speaker: string): boolean {
    return this.speakerOf(speaker).isWorking;
  }

  /** What the last stop sent the agent back with, once. If that comes round as a prompt, it is not the user's. */
  takeResumption(): string | undefined {
    const { resumption } = this;
    this.resumption = undefined;
    return resumption;
  }

  private async prompt(event: QuestionOf<"prompt">): Promise<Answer> {
    const { text, conversation } = event;
    this.moveTo(event);
    if (text !== undefined) this.journal.record({ at: Date.now(), kind: "prompt", text });
    const speaker = this.speakerOf(conversation);
    speaker.haltedIn = undefined;
    return { tellAgent: speaker.withNotices(await this.session.prompt(text ?? "", conversation)) };
  }

  /**
   * An agent may go back to its model while a call is held, as Codex does with a script after half a minute. The
   * model would then poll for as long as the hold lasts, so its request waits here instead.
   */
  private async beforeReply(id: string): Promise<Answer> {
    const speaker = this.speakerOf(id);
    const wasHeld = speaker.hasWaitingCalls;
    speaker.isWorking = true;
    while (speaker.hasWaitingCalls) await speaker.callsAnswered();
    speaker.reply = ++this.replies;
    if (wasHeld) return {};
    // A call that failed may get no hook. Only a command can outlast its reply.
    for (const [call, kind] of speaker.running) if (kind !== "shell") speaker.running.delete(call);
    await this.reportIfQuiet(id, { isLate: true });
    return {};
  }

  private async beforeCall(event: CallEvent, signal: AbortSignal): Promise<Answer> {
    const { session, habits } = this;
    const { id, parent, call } = event;
    const speaker = this.speakerOf(event.speaker);
    if (habits.showStall && this.isMain(event.speaker) && speaker.ignoresHalt) {
      habits.showStall(
        `tether: this turn can change nothing more. Press ${habits.interruptKey ?? "Esc"} to end it.`,
      );
      await speaker.keepWaitingUntilCancelled(signal);
      habits.showStall(undefined);
      return { action: "refuse", tellAgent: CANNOT_PROCEED };
    }

    const effect = await this.effectOf(event);
    const isChange = !session.runsFreely(effect);
    if (isChange) await event.catchUp?.();
    if (parent) speaker.running.delete(parent);
    const author = this.authorOf(event.speaker);
    const answer = await speaker.keepWaiting(signal, async (cancelled) => {
      if (isChange && habits.asksSideBySide) await session.of(author).awaitPlan(cancelled);
      return session.beforeTool({ effect, author, reply: event.reply ?? speaker.reply }, cancelled);
    });
    if (call.asksUser) session.asksUser("question", author);

    if (answer.allowed) {
      if (id !== undefined) this.allowed.add(id, call.input, effect, author);
      if (id !== undefined && isChange) speaker.running.set(id, effect.kind);
      speaker.keepNotice(answer.tellAgent);
      const tellAgent = habits.hearsOnlyAfterCalls ? undefined : speaker.withNotices();
      return answer.printsPlan ? { action: "approve", tellAgent } : { tellAgent };
    }
    if (!answer.endTurn) return { action: "refuse", tellAgent: speaker.withNotices(answer.tellAgent) };
    speaker.haltedIn ??= speaker.reply;
    return { action: "halt", tellAgent: answer.tellAgent, tellUser: answer.endTurn };
  }

  /** `isReadOnly` may start a server, so it is asked only about a call that would otherwise need a plan. */
  private async effectOf({ call, isReadOnly }: CallEvent): Promise<ToolEffect> {
    const effect = call.effect();
    if (!isReadOnly || effect.kind !== "change" || this.session.runsFreely(effect)) return effect;
    return (await isReadOnly()) ? { kind: "none" } : effect;
  }

  private async afterCall(event: QuestionOf<"callRan">, signal: AbortSignal): Promise<Answer> {
    const { session } = this;
    const { id, call, original } = event;
    const speaker = this.speakerOf(event.speaker);
    if (call.asksUser) session.userAnswered();
    const altered = this.allowed.takeIfAltered(id, call.input);
    if (altered) await session.afterAlteredCall({ ...altered, ran: call.effect(), original }, signal);
    speaker.running.delete(id);
    if (this.habits.endsCallsTogether) return {};

    await this.reportIfQuiet(event.speaker, { isLate: false });
    speaker.keepNotice(await session.explainFailures(this.authorOf(event.speaker)));
    return { tellAgent: speaker.withNotices() };
  }

  private async afterCalls(id: string): Promise<Answer> {
    const speaker = this.speakerOf(id);
    speaker.running.clear();
    speaker.reply = ++this.replies;
    return { tellAgent: speaker.withNotices(await this.session.afterTool(this.authorOf(id))) };
  }

  private async stop(event: QuestionOf<"stop">, signal: AbortSignal): Promise<Answer> {
    const { speaker: id, lastMessage } = event;
    if (!this.isMain(id)) return this.endTurn(id);
    const speaker = this.speakerOf(id);
    speaker.reply = ++this.replies;
    if (!this.habits.endsCallsTogether) await this.abandonCalls(id);

    const othersWork = [...this.speakers.values()].some((other) => other !== speaker && other.isWorking);
    const background = event.background ?? (othersWork ? "subagents" : "none");
    const { resumeWith, tellUser } = await this.session.stop({ lastMessage, background }, signal);
    this.resumption = resumeWith && speaker.withNotices(resumeWith);
    if (this.resumption) return { action: "resume", tellAgent: this.resumption };
    if (background !== "none") this.journal.record({ at: Date.now(), kind: "paused", lastMessage });
    speaker.isWorking = false;
    return { tellUser };
  }

  private async endSubagent(id: string): Promise<Answer> {
    this.speakerOf(id).isWorking = false;
    if (!this.habits.endsCallsTogether) await this.abandonCalls(id);
    await this.session.endSubagent(this.authorOf(id));
    return {};
  }

  private async endTurn(id: string): Promise<Answer> {
    await this.speakerOf(id).endTurn();
    await this.abandonCalls(id);
    await this.session.endSubagent(this.authorOf(id));
    if ([...this.speakers.values()].some(({ isWorking }) => isWorking)) return {};
    this.session.endBackground();
    this.session.endTurn();
    return {};
  }

  /** Takes all of a speaker's running calls as ended, since no hook will say more of them. */
  private async abandonCalls(id: string): Promise<void> {
    this.speakerOf(id).running.clear();
    await this.reportIfQuiet(id, { isLate: true });
  }

  /** Tells the session if a speaker's calls are all over. `isLate` is for when the model will reply before it is told. */
  private async reportIfQuiet(id: string, when: { isLate: boolean }): Promise<void> {
    const speaker = this.speakerOf(id);
    if (speaker.running.size > 0 || speaker.hasWaitingCalls) return;
    speaker.keepNotice(await this.session.afterTool(this.authorOf(id), when));
  }

  private moveTo({ conversation, cwd, isDrafting }: Whereabouts): void {
    if (this.main !== undefined && this.main !== conversation) this.leaveConversation();
    this.main = conversation;
    if (cwd !== undefined) this.session.moveTo(cwd);
    if (isDrafting !== undefined) this.session.drafting = isDrafting;
  }

  private leaveConversation(): void {
    this.session.leaveConversation();
    this.journal.record({ at: Date.now(), kind: "conversationLeft" });
  }

  /** The name by which the session knows a speaker. */
  private authorOf(speaker: string): string {
    return speaker === this.main ? MAIN_AGENT : speaker;
  }

  private speakerOf(given: string): Speaker {
    const id = given === MAIN_AGENT ? (this.main ?? given) : given;
    const speaker = this.speakers.get(id) ?? new Speaker(++this.replies);
    this.speakers.set(id, speaker);
    return speaker;
  }
}
