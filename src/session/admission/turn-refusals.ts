import type { CallRefusal, ToolCall } from "../checkpoints.ts";

const MAX_STRIKES = 3;

type ReplyKey = Pick<ToolCall, "author" | "reply">;

/**
 * The refusals of one turn. A refusal covers its whole reply, as the model has not seen it when it makes that
 * reply's other calls. A strike is a refusal that its author could have avoided, and three in a row end the turn.
 */
export class TurnRefusals {
  private readonly byReply = new Map<string, CallRefusal>();
  private readonly strikesByAuthor = new Map<string, number>();
  private readonly latestReplyByAuthor = new Map<string, number>();

  /** A reply with no refusal ends its author's run of strikes. That is known once the next has begun. */
  noteCall({ author, reply }: ReplyKey): void {
    const latest = this.latestReplyByAuthor.get(author) ?? reply;
    if (latest !== reply && !this.of({ author, reply: latest })) this.clearStrikesOf(author);
    this.latestReplyByAuthor.set(author, reply);
  }

  of({ author, reply }: ReplyKey): CallRefusal | undefined {
    return this.byReply.get(`${author} ${reply}`);
  }

  add({ author, reply }: ReplyKey, refusal: CallRefusal): void {
    this.byReply.set(`${author} ${reply}`, refusal);
  }

  /** Counts a strike, and returns whether it is the last. */
  strike(author: string): boolean {
    const count = (this.strikesByAuthor.get(author) ?? 0) + 1;
    this.strikesByAuthor.set(author, count);
    return count >= MAX_STRIKES;
  }

  clearStrikesOf(author: string): void {
    this.strikesByAuthor.delete(author);
  }

  clearStrikes(): void {
    this.strikesByAuthor.clear();
  }
}
