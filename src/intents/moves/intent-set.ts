import { type Intent, isCounted, isLive } from "../intent.ts";
import { type LogEntry, NO_INTENT } from "../log/entry.ts";
import type { Origin } from "../origin.ts";

/** What a rule says for the log about an intent that it puts. */
export type LogEvent = Pick<LogEntry, "event" | "actor" | "message"> &
  Partial<Pick<LogEntry, "detail" | "state">>;

/** Whoever makes a move: a user, or one of their agents. */
export interface Caller {
  name: string;
  /** Their clone and token. Null on a local master. */
  origin: Origin | null;
  isAdmin: boolean;
}

/** The log entry for a change of state that no rule has explained. */
const DEFAULT_EVENTS: Partial<Record<Intent["state"], Pick<LogEvent, "event" | "message">>> = {
  active: { event: "continue", message: "nothing is in its way" },
  held: { event: "hold", message: "goes on waiting" },
};

/** One transaction's working copy of the intents. It does no I/O, and collects what must be saved. */
export class IntentSet {
  readonly now: number;
  /** Who makes the move. Nobody, when the master acts by itself. */
  readonly caller: Caller | undefined;
  private readonly explained: LogEntry[] = [];
  private readonly byId: Map<string, Intent>;
  /** For each changed intent, the state that the log last gave it. */
  private readonly logged = new Map<string, string | undefined>();

  constructor(intents: readonly Intent[], now: number, caller?: Caller) {
    this.byId = new Map(intents.map((intent) => [intent.id, intent]));
    this.now = now;
    this.caller = caller;
  }

  get live(): Intent[] {
    return [...this.byId.values()].filter(isLive);
  }

  /** All that a request can conflict with: live intents, and finished work that has not landed. */
  get counted(): Intent[] {
    return [...this.byId.values()].filter(isCounted);
  }

  get changed(): Intent[] {
    return [...this.logged.keys()].map((id) => this.get(id));
  }

  /** The log entries to save. Every change of state gets one, as the log has to rebuild them all. */
  get entries(): LogEntry[] {
    const unlogged = this.changed.filter(({ id, state }) => this.logged.get(id) !== state);
    return [
      ...this.explained,
      ...unlogged.map((intent) =>
        this.entryOf(intent, {
          actor: "master",
          event: "cancel",
          message: "stops waiting",
          ...DEFAULT_EVENTS[intent.state],
        }),
      ),
    ];
  }

  find(id: string): Intent | undefined {
    return this.byId.get(id);
  }

  get(id: string): Intent {
    const intent = this.byId.get(id);
    if (!intent) throw new Error(`intent ${id} is not on the board`);
    return intent;
  }

  put(intent: Intent, logEvent?: LogEvent): void {
    if (!this.logged.has(intent.id)) this.logged.set(intent.id, this.find(intent.id)?.state);
    this.byId.set(intent.id, intent);
    if (!logEvent) return;
    const entry = this.entryOf(intent, logEvent);
    this.explained.push(entry);
    this.logged.set(intent.id, entry.state);
  }

  logWithoutIntent(id: string, logEvent: LogEvent): void {
    this.explained.push(this.entryOf({ id, state: NO_INTENT }, logEvent));
  }

  private entryOf({ id, state }: { id: string; state: string }, logEvent: LogEvent): LogEntry {
    const who = logEvent.actor === "master" ? null : (this.caller?.name ?? null);
    return { at: this.now, intent: id, state, who, detail: {}, ...logEvent };
  }
}
