// Which request a reply answers. A session has one summary for each: the last reply, under that request.
import { digestOf } from "../../core/digest.ts";
import { truncate } from "../../core/text.ts";
import type { SessionRecord } from "../../store/record.ts";
import type { Database } from "../../store/sqlite.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { isAbout } from "../threads/subject.ts";
import { isQuestion, questionIn, termsOf } from "./prompts.ts";

const MOST_TERMS_OF_ANSWER = 2;
const STEERED_LENGTH = 100;

export interface Exchange {
  /** The id of its summary. The first has the session's own. */
  id: string;
  request: string;
}

export class Exchanges {
  private readonly sessionId: string;
  private count = 0;
  private latest: Exchange | undefined;
  private reply: string | undefined;
  private hasLeftConversation = false;

  constructor(sessionId: string) {
    this.sessionId = sessionId;
  }

  /** Takes a prompt, which opens an exchange unless it carries the last one on. */
  hear(prompt: string): void {
    const { latest } = this;
    if (latest && this.carriesOn(latest, prompt)) return;
    if (latest && this.reply !== undefined) this.count++;
    // Words in the middle of a turn may steer its work, or replace it. The reply is then to both.
    const isSteering =
      latest && this.reply === undefined && !this.hasLeftConversation && !isQuestion(latest.request);
    this.latest = {
      id: this.count === 0 ? this.sessionId : digestOf([this.sessionId, this.count]).slice(0, 32),
      request: isSteering ? `${truncate(latest.request, STEERED_LENGTH)} / ${prompt}` : prompt,
    };
    this.reply = undefined;
    this.hasLeftConversation = false;
  }

  leaveConversation(): void {
    this.hasLeftConversation = this.latest !== undefined;
  }

  /** Takes a reply, and returns the exchange that it ends. */
  answer(reply: string): Exchange | undefined {
    this.reply = reply;
    return this.latest;
  }

  private carriesOn({ request }: Exchange, prompt: string): boolean {
    const { reply = "" } = this;
    if (this.hasLeftConversation) return false;
    // Work neither answers a question nor is answered by the reply to one.
    if (isQuestion(prompt) || (isQuestion(request) && this.reply !== undefined)) return false;
    const mayAnswer = questionIn(reply) !== undefined && termsOf(prompt).size <= MOST_TERMS_OF_ANSWER;
    return mayAnswer || isAbout(prompt, termsOf(`${request}\n${reply}`));
  }
}

/** The exchange that a run's last reply ends. A run may be resumed by any process, so this goes by its traces. */
export function lastExchangeOfRun(
  database: Database,
  { id, goal }: Pick<SessionRecord, "id" | "goal">,
): Exchange {
  const exchanges = new Exchanges(id);
  exchanges.hear(goal);
  let last: Exchange | undefined;
  let isAnswered = false;
  for (const { body } of new EventStore(database).of(id)) {
    if (body.type === "reply") last = exchanges.answer(body.text);
    else if (body.type !== "prompt") continue;
    else if (isAnswered) exchanges.hear(body.text);
    isAnswered = body.type === "reply";
  }
  return last ?? { id, request: goal };
}
