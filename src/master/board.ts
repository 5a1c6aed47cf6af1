import { type Intent, isLive } from "../core/intent.ts";
import type { LogEntry } from "../core/log-entry.ts";

export type Happening = Pick<LogEntry, "event" | "actor" | "message"> &
  Partial<Pick<LogEntry, "detail" | "state">>;

/** One transaction's working copy of the intents. It does no I/O, and collects what must be saved. */
export class Board {
  readonly now: number;
  readonly entries: LogEntry[] = [];
  private readonly intents: Map<string, Intent>;
  private readonly changedIds = new Set<string>();

  constructor(intents: readonly Intent[], now: number) {
    this.intents = new Map(intents.map((intent) => [intent.id, intent]));
    this.now = now;
  }

  get live(): Intent[] {
    return [...this.intents.values()].filter(isLive);
  }

  get changed(): Intent[] {
    return [...this.intents.values()].filter(({ id }) => this.changedIds.has(id));
  }

  find(id: string): Intent | undefined {
    return this.intents.get(id);
  }

  put(intent: Intent, happening?: Happening): void {
    this.intents.set(intent.id, intent);
    this.changedIds.add(intent.id);
    if (!happening) return;
    this.entries.push({ at: this.now, intent: intent.id, state: intent.state, detail: {}, ...happening });
  }
}
