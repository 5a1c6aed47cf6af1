// Follows a session's turns, to tell whether its work is finished or paused when one ends.
import type { Pause } from "../../intents/pause.ts";
import { asksUser } from "./questions.ts";

export class TurnProgress {
  /** The last turn to do any work was interrupted. A later one that only talks does not finish that work. */
  wasCutShort = false;
  /** Work has been begun, and no turn has come to its proper end since. */
  private isHalfDone = false;
  private hasWorked = false;
  /** A question stands until the user speaks or the work goes on, though a background task wake the agent meanwhile. */
  private hasAsked = false;
  /** The agent was told to stop, so its last message is no sign that it has finished. */
  private wasHalted = false;

  /** Why the work is paused, if the turn is over now. */
  get pause(): Pause | null {
    if (this.hasAsked) return "question";
    return this.isHalfDone ? "interrupted" : null;
  }

  beginTurn(): void {
    this.isHalfDone ||= this.hasAsked;
    this.hasAsked = false;
    this.wasHalted = false;
  }

  /** The main agent has been allowed a change, or has started a subagent. */
  noteWork(): void {
    this.isHalfDone = true;
    this.hasAsked = false;
    this.hasWorked = true;
    this.wasCutShort = false;
  }

  endTurn(): void {
    this.wasCutShort ||= this.hasWorked && this.pause === "interrupted";
    this.hasWorked = false;
  }

  noteHalt(): void {
    this.wasHalted = true;
  }

  /** The agent has stopped of its own accord, and is not sent back. */
  noteLastMessage(message: string): void {
    this.hasAsked ||= asksUser(message);
    this.isHalfDone &&= this.wasHalted;
  }
}
