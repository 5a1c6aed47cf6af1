// An episode from its first prompt to its end.
import { v4 as uuid } from "uuid";
import type { ContextItem } from "../recall/context-items.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { CheckLog } from "./check-log.ts";
import { type EpisodeEnding, labelOf } from "./episode.ts";
import type { MemoryWriter } from "./memory-writer.ts";

export class ActiveEpisode {
  readonly id: string;
  readonly checks = new CheckLog();
  private readonly writer: MemoryWriter;

  constructor(writer: MemoryWriter, id: string = uuid()) {
    this.writer = writer;
    this.id = id;
  }

  /**
   * Stores the episode. The task's thread is read only then, as it is not known until earlier writes have been made.
   */
  open(sessionId: string, prompt: string, task: { threadId: string | undefined }): this {
    const episode = { id: this.id, sessionId, prompt, startedAt: Date.now() };
    this.write((store) => store.open({ ...episode, threadId: task.threadId ?? null }));
    return this;
  }

  show(items: ContextItem[]): void {
    const at = Date.now();
    this.write((store) => store.show(this.id, items, at));
  }

  close(ending: EpisodeEnding): void {
    const at = Date.now();
    const label = labelOf(ending.outcome, this.checks.onChanges);
    this.write((store) => store.close(this.id, { ...ending, at }, label));
  }

  private write(write: (store: EpisodeStore) => void): void {
    this.writer.add((database) => write(new EpisodeStore(database)));
  }
}
