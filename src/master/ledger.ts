import { isDeepStrictEqual } from "node:util";
import { TetherError } from "../core/errors.ts";
import type { Intent } from "../core/intent.ts";
import { listSome } from "../core/text.ts";
import type { CoordinationStore } from "../store/coordination-store.ts";
import { Board } from "./board.ts";
import { NO_SUCH_INTENT } from "./protocol.ts";

export interface LedgerParts {
  store: CoordinationStore;
  now(): number;
  /** Called after the commit, for each intent whose shim should ask again. */
  wake(intent: Intent): void;
}

/** Runs the rules against the store. Every answer is committed before it is given. */
export class Ledger {
  /** Live and unmerged intents as of the last transaction, so that a glance at them costs no query. */
  counted: Intent[] = [];
  private readonly parts: LedgerParts;

  constructor(parts: LedgerParts) {
    this.parts = parts;
  }

  /** The board holds the intent `id` too, whatever its state. */
  async transact<T>(id: string | undefined, apply: (board: Board) => T): Promise<T> {
    const { result, counted, woken } = await this.parts.store.transact(id, (intents) => {
      const board = new Board(intents, this.parts.now());
      const result = apply(board);
      const { changed, entries, counted } = board;
      return { result, changed, entries, counted, woken: intents.filter((intent) => hasNews(intent, board)) };
    });
    this.counted = counted;
    for (const intent of woken) this.parts.wake(intent);
    return result;
  }

  async findOne(idPrefix: string): Promise<Intent> {
    const [match, ...others] = await this.parts.store.intents({ countedOnly: false, idPrefix });
    if (!match) {
      throw new TetherError(`${NO_SUCH_INTENT} "${idPrefix}". Run \`tether status --all\` to list them.`);
    }
    if (others.length === 0) return match;
    const ids = [match, ...others].map(({ id }) => id);
    throw new TetherError(`"${idPrefix}" could be ${listSome(ids, 3)}. Give more of the id.`);
  }
}

function hasNews(before: Intent, board: Board): boolean {
  const after = board.get(before.id);
  if (after.alerts.some((alert) => !before.alerts.includes(alert))) return true;
  if (!before.request) return false;
  if (!isDeepStrictEqual(before.request.conflicts, after.request?.conflicts)) return true;
  // A tool call is judged against files, and the write that held it may have been undone or never made.
  return (
    before.request.change !== null &&
    before.request.conflicts.some(({ intent }) => board.reported.has(intent))
  );
}
