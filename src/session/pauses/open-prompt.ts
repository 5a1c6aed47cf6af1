import type { Pause } from "../../intents/pause.ts";
import type { OpenIntents } from "../admission/open-intents.ts";

/** The prompt that the user has yet to answer, in the middle of a turn. Its author's intent is paused meanwhile. */
export class OpenPrompt {
  private readonly intentsOf: (author: string) => OpenIntents;
  private prompt: { pause: Pause; author: string } | undefined;

  constructor(intentsOf: (author: string) => OpenIntents) {
    this.intentsOf = intentsOf;
  }

  open(pause: Pause, author: string): void {
    if (this.prompt) return;
    this.prompt = { pause, author };
    this.intentsOf(author).current?.pause(pause);
  }

  /** The prompt has been answered, if it is of this kind. */
  close(kind?: Pause): void {
    const { prompt } = this;
    if (!prompt || (kind && kind !== prompt.pause)) return;
    this.prompt = undefined;
    this.intentsOf(prompt.author).current?.pause(null);
  }

  /** This author's calls have run, so any prompt about one of them has been answered. */
  closeFor(author: string): void {
    if (this.prompt?.author === author) this.close();
  }
}
