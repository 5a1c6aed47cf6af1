export interface Chunk {
  message_id: string;
  index: number;
  delta: string;
  final: boolean;
}

/** Joins the chunks of MessageDisplay, which can arrive out of order, into whole messages. */
export class DisplayedMessages {
  private readonly unfinished = new Map<string, { deltas: Map<number, string>; length?: number }>();

  get isStreaming(): boolean {
    return this.unfinished.size > 0;
  }

  /** Returns the message's text if this chunk completes it. */
  add({ message_id: id, index, delta, final }: Chunk): string | undefined {
    const message = this.unfinished.get(id) ?? { deltas: new Map<number, string>() };
    this.unfinished.set(id, message);
    message.deltas.set(index, delta);
    if (final) message.length = index + 1;
    if (message.deltas.size !== message.length) return undefined;

    this.unfinished.delete(id);
    return [...message.deltas]
      .sort(([a], [b]) => a - b)
      .map(([, text]) => text)
      .join("");
  }

  /** An interrupted message never gets its last chunk. */
  dropUnfinished(): void {
    this.unfinished.clear();
  }
}
