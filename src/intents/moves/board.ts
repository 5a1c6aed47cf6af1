import { type Intent, isCounted, isLive } from "../intent.ts";
import type { LogEntry } from "../log/entry.ts";
import type { Origin } from "../origin.ts";

/** What a rule says for the log about an intent that it puts. */
export type Happening = Pick<LogEntry, "event" | "actor" | "message"> &
  Partial<Pick<LogEntry, "detail" | "state">>;

/** Whoever makes a move: a user, or one of their agents. */
export interface Player {
  name: string;
  /** Their clone and token. Null on a local master. */
  origin: Origin | null;
  isAdmin: boolean;
}

/** The log entry for a change of state that no rule has explained. */
const UNREMARKED: Partial<Record<Intent["state"], Pick<Happening, "event" | "message">>> = {
  active: { event: "continue", message: "nothing is in its way" },
  held: { event: "hold", message: "goes on waiting" },
};

/** One transaction's working copy of the intents. It does no I/O, and collects what must be saved. */
export class Board {
  readonly now: number;
  /** Who makes the move. Nobody, when the master acts by itself. */
  readonly player: Player | undefined;
  private readonly happenings: LogEntry[] = [];
  private readonly intents: Map<string, Intent>;
  /** For each changed intent, the state that the log last gave it. */
  private readonly logged = new Map<string, string | undefined>();

  constructor(intents: readonly Intent[], now: number, player?: Player) {
    this.intents = new Map(intents.map((intent) => [intent.id, intent]));
    this.now = now;
    this.player = player;
  }

  get live(): Intent[] {
    return [...this.intents.values()].filter(isLive);
  }

  /** All that a request can conflict with: live intents, and finished work that has not landed. */
  get counted(): Intent[] {
    return [...this.intents.values()].filter(isCounted);
  }

  get changed(): Intent[] {
    return [...this.logged.keys()].map((id) => this.get(id));
  }

  /**
   * The log entries to save. Every change of state gets one, even if no rule gave it: the log has to rebuild
   * them all.
   */
  get entries(): LogEntry[] {
    const unlogged = this.changed.filter(({ id, state }) => this.logged.get(id) !== state);
    return [
      ...this.happenings,
      ...unlogged.map((intent) =>
        this.entryOf(intent, {
          actor: "master",
          event: "cancel",
          message: "stops waiting",
          ...UNREMARKED[intent.state],
        }),
      ),
    ];
  }

  find(id: string): Intent | undefined {
    return this.intents.get(id);
  }

  get(id: string): Intent {
    const intent = this.intents.get(id);
    if (!intent) throw new Error(`intent ${id} is not on the board`);
    return intent;
  }

  put(intent: Intent, happening?: Happening): void {
    if (!this.logged.has(intent.id)) this.logged.set(intent.id, this.find(intent.id)?.state);
    this.intents.set(intent.id, intent);
    if (!happening) return;
    const entry = this.entryOf(intent, happening);
    this.happenings.push(entry);
    this.logged.set(intent.id, entry.state);
  }

  private entryOf({ id, state }: Intent, happening: Happening): LogEntry {
    const who = happening.actor === "master" ? null : (this.player?.name ?? null);
    return { at: this.now, intent: id, state, who, detail: {}, ...happening };
  }
}
