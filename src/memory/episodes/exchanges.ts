// Which request a reply answers. A session has one summary for each: the last reply, under that request.
import { v4 as uuid } from "uuid";
import { isAbout } from "../threads/subject.ts";
import { isQuestion, questionIn, termsOf } from "./prompts.ts";

const MOST_TERMS_OF_ANSWER = 2;

export interface Exchange {
  /** The id of its summary. The session's first has none, and goes by the session's. */
  id: string | undefined;
  request: string;
}

export class Exchanges {
  private latest: Exchange | undefined;
  private reply: string | undefined;
  private hasLeftConversation = false;

  /** Takes a prompt, which opens an exchange unless it carries the last one on. */
  hear(prompt: string): void {
    if (!this.latest) this.latest = { id: undefined, request: prompt };
    else if (!this.carriesOn(this.latest, prompt))
      this.latest = { id: this.reply === undefined ? this.latest.id : uuid(), request: prompt };
    else return;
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
