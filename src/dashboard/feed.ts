// Keeps a page's views current. Nothing runs unless a page is watching, and only what has changed is sent.

import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, TetherError } from "../core/errors.ts";
import { keepFailingLines } from "../core/failing-lines.ts";
import { cutMiddle, printable } from "../core/text.ts";
import { dataVersionOf } from "../store/sqlite.ts";
import { Wakeup } from "../system/wakeup.ts";
import type { Sources } from "./sources.ts";
import { TOPICS } from "./topics.ts";
import type { Topic, TopicUpdate } from "./views.ts";

const POLL_MS = 400;
/** The rest after a read, in multiples of its duration: a view is read for at most a fifth of the time. */
const REST_PER_READ = 4;
const LONGEST_REST_MS = 2000;
/** More than all that an agent is told of a failed gate. */
const LONGEST_TEXT = 6000;

interface Watch {
  name: string;
  topic: Topic;
  argument: string;
}

export function parseWatch(name: string): Watch {
  const [topic = "", ...rest] = name.split(":");
  if (Object.hasOwn(TOPICS, topic)) return { name, topic: topic as Topic, argument: rest.join(":") };
  throw new TetherError(`there is no topic "${topic}". Give one of: ${Object.keys(TOPICS).join(", ")}.`);
}

export class Feed {
  private readonly sources: Sources;
  private readonly refreshes = new Wakeup();

  constructor(sources: Sources) {
    this.sources = sources;
  }

  /** Sends a view whenever it changes. Each watch has its own loop, so a master that stalls delays no local view. */
  async follow(watch: Watch, gone: AbortSignal, send: (json: string) => Promise<void>): Promise<void> {
    const { everyMs, ignoresCommits } = TOPICS[watch.topic];
    const stamp = (): string =>
      ignoresCommits ? "" : `${dataVersionOf(this.sources.database)} ${this.refreshes.count}`;
    let sent = "";
    while (!gone.aborted) {
      const [seen, began] = [stamp(), performance.now()];
      const json = JSON.stringify(await this.read(watch), fitForPage);
      if (json !== sent) await send(json);
      sent = json;

      const ended = performance.now();
      await sleep(Math.min((ended - began) * REST_PER_READ, LONGEST_REST_MS));
      do await this.refreshes.next(POLL_MS, gone);
      while (!gone.aborted && stamp() === seen && performance.now() - ended < everyMs);
    }
  }

  /** Has the views read again, after a change that need not show in this clone's database. */
  refresh(): void {
    this.refreshes.notify();
  }

  private async read({ name, topic, argument }: Watch): Promise<TopicUpdate> {
    try {
      return { watch: name, view: await TOPICS[topic].read(this.sources, argument) };
    } catch (error) {
      return { watch: name, error: messageOf(error) };
    }
  }
}

/** A replacer for JSON that shortens long texts, and takes out characters that could reorder the words around them. */
export function fitForPage(key: string, value: unknown): unknown {
  if (typeof value !== "string" || key === "watch") return value;
  const cut = key === "output" ? keepFailingLines : cutMiddle;
  return cut(value, LONGEST_TEXT).replace(/[^\n\t]+/g, printable);
}
