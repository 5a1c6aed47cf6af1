// Fetches the notes that go with a prompt, and remembers which this conversation has had.
import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "../../store/sqlite.ts";
import type { Logger } from "../../system/logger.ts";
import type { buildContext } from "../recall/context.ts";
import type { Context } from "../recall/context-items.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { type Conversation, conversationOf } from "./conversation.ts";
import type { MemoryWriter } from "./memory-writer.ts";

const DEADLINE_MS = 3000;

type Request = Omit<Parameters<typeof buildContext>[0], "database" | "alreadyShown">;

export class ConversationNotes {
  /** The thread that the conversation last worked on, perhaps before it was resumed. */
  ownThread: string | undefined;

  private readonly writer: MemoryWriter;
  private readonly log: Logger;
  private readonly alreadyShown = new Set<string>();
  private readonly episodes = new Set<string>();
  /** The agent's id for the conversation, until its episodes in earlier sessions have been looked up. */
  private unsearchedId: string | undefined;

  constructor(writer: MemoryWriter, log: Logger) {
    this.writer = writer;
    this.log = log;
  }

  /** Takes an episode into the conversation. `id` is the agent's own for that, by which a resumed one is known. */
  include(episodeId: string, id: string | undefined): void {
    if (this.episodes.size === 0) this.unsearchedId = id;
    this.episodes.add(episodeId);
  }

  /**
   * The notes for a prompt, or nothing after a failure or the deadline. `request` is called once earlier writes are
   * made.
   */
  async fetch(request: () => Request): Promise<Context | undefined> {
    try {
      const context = await Promise.race([
        this.build(request),
        sleep(DEADLINE_MS, undefined, { ref: false }),
      ]);
      if (!context) throw new Error(`not ready in ${DEADLINE_MS} ms`);
      for (const { kind, ref, text } of context.items) this.alreadyShown.add(`${kind} ${ref} ${text}`);
      return context;
    } catch (error) {
      this.log.warn({ err: error }, "a prompt goes without its notes");
      return undefined;
    }
  }

  private async build(request: () => Request): Promise<Context> {
    const { writer, alreadyShown } = this;
    const [{ buildContext, renamesForThreads }] = await Promise.all([
      import("../recall/context.ts"),
      writer.caughtUp(),
    ]);
    const asked = request();
    const database = writer.connection();
    const renames = await renamesForThreads(database, asked.workspace.worktree);
    if (renames.length > 0) writer.add((writable) => new ThreadStore(writable).followRenames(renames));
    const conversation = this.read(database);
    this.ownThread = conversation.threads.findLast((id) => !asked.passOver?.includes(id));
    const ownThread = asked.ownThread ?? this.ownThread;
    return buildContext({ ...asked, ownThread, database, alreadyShown, conversation, renames });
  }

  private read(database: Database): Conversation {
    const { episodes, unsearchedId } = this;
    this.unsearchedId = undefined;
    if (unsearchedId)
      for (const id of new EventStore(database).episodesOfConversation(unsearchedId)) episodes.add(id);
    return conversationOf(database, new EpisodeStore(database).get([...episodes]));
  }
}
