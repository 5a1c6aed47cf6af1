import type { IntentIndex, IntentLookup } from "../index/intent-index.ts";
import { naming } from "../index/keys.ts";
import { type HeldIntent, type Intent, isHeld } from "../intent.ts";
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
  /** The intents as they are now, to look in. Only `put` changes them. */
  readonly index: IntentLookup;
  /** The intents that have changed since the queue was last served, before and after each change. */
  readonly unserved = new Set<Intent>();
  private readonly draft: IntentIndex;
  private readonly explained: LogEntry[] = [];
  private readonly originals = new Map<string, Intent | undefined>();
  /** For each changed intent, the state that the log last gave it. */
  private readonly logged = new Map<string, string | undefined>();

  constructor(draft: IntentIndex, now: number, caller?: Caller) {
    this.draft = draft;
    this.index = draft;
    this.now = now;
    this.caller = caller;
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
    return this.index.find(id);
  }

  get(id: string): Intent {
    const intent = this.find(id);
    if (!intent) throw new Error(`intent ${id} is not on the board`);
    return intent;
  }

  /** A changed intent as the transaction found it. */
  original(id: string): Intent | undefined {
    return this.originals.get(id);
  }

  /** The intents whose holds name this one. */
  waitingFor(id: string): HeldIntent[] {
    const waiters = this.index.lookUp(naming([id])).filter(isHeld);
    return waiters.filter(({ request }) => request.conflicts.some(({ intent }) => intent === id));
  }

  put(intent: Intent, logEvent?: LogEvent): void {
    const before = this.find(intent.id);
    if (!this.logged.has(intent.id)) {
      this.originals.set(intent.id, before);
      this.logged.set(intent.id, before?.state);
    }
    this.unserved.add(before ?? intent).add(intent);
    this.draft.put(intent);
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
