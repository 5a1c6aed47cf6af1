import { claimedFiles, claimTarget, uniqueClaims } from "../core/claim.ts";
import { TetherError } from "../core/errors.ts";
import { type Intent, isHeld, type ProcessIdentity } from "../core/intent.ts";
import { listSome, unique } from "../core/text.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Registry } from "../registry/registry.ts";
import type { CoordinationStore } from "../store/coordination-store.ts";
import * as admission from "./admission.ts";
import { Board } from "./board.ts";
import type { Operation, Params, Result } from "./protocol.ts";

export type Handlers = { [O in Exclude<Operation, "hello">]: (params: Params<O>) => Promise<Result<O>> };

export interface CoordinatorParts {
  store: CoordinationStore;
  registry: Registry;
  now(): number;
  isAlive(owner: ProcessIdentity): boolean;
  /** Called after the commit, for each intent whose wait changed or ended. */
  wake(intent: Intent): void;
}

/** Runs the admission rules against the store. Every answer is committed before it is given. */
export class Coordinator {
  private readonly parts: CoordinatorParts;
  /** As of the last transaction, so that sweeping costs no query. */
  private live: Intent[] = [];

  constructor(parts: CoordinatorParts) {
    this.parts = parts;
  }

  readonly handlers: Handlers = {
    admit: (params) => this.admit(params),
    changed: ({ intent, files, branch }) =>
      this.update(intent, (board) => admission.recordChanges(board, intent, files, branch)),
    cancel: ({ intent }) => this.update(intent, (board) => admission.stopWaiting(board, intent)),
    idle: ({ intent, releaseAfterMs }) =>
      this.update(intent, (board) => admission.goIdle(board, intent, releaseAfterMs)),
    carryOn: ({ intent }) => this.update(intent, (board) => admission.carryOn(board, intent)),
    end: ({ intent, ending }) =>
      this.update(intent, (board) => admission.end(board, intent, ending, "its session ended")),
    check: (params) => this.check(params),
    status: async ({ idPrefix, all }) =>
      idPrefix ? [await this.findOne(idPrefix)] : this.parts.store.intents({ liveOnly: !all }),
    log: async ({ idPrefix, limit }) =>
      this.parts.store.log({ intent: idPrefix && (await this.findOne(idPrefix)).id, limit }),
    allow: ({ idPrefix }) => this.override(idPrefix, admission.allow),
    replan: ({ idPrefix }) => this.override(idPrefix, admission.replan),
    release: ({ idPrefix }) => this.override(idPrefix, admission.release),
    stop: ({ idPrefix }) =>
      this.override(idPrefix, (board, intent) =>
        admission.noteStop(board, intent, this.parts.isAlive(intent.owner)),
      ),
  };

  get hasLiveIntents(): boolean {
    return this.live.length > 0;
  }

  /** Takes up whatever the last master left. */
  async start(): Promise<void> {
    await this.update(undefined, (board) => this.endLapsed(board));
  }

  /** Ends the intents whose shim has died or whose idle time is up. */
  async sweep(): Promise<void> {
    const now = this.parts.now();
    if (this.live.some((intent) => this.lapse(intent, now))) await this.start();
  }

  private endLapsed(board: Board): void {
    // Waiters first, so that a dead one is not granted what a dead holder leaves.
    const waitersFirst = board.live.sort((a, b) => Number(isHeld(b)) - Number(isHeld(a)));
    for (const intent of waitersFirst) {
      const lapse = this.lapse(intent, board.now);
      if (lapse === "died") admission.end(board, intent.id, "interrupted", "its process died");
      if (lapse === "idled") admission.end(board, intent.id, "finished", "it stayed idle");
    }
  }

  private lapse({ owner, idleUntil }: Intent, now: number): "died" | "idled" | undefined {
    if (!this.parts.isAlive(owner)) return "died";
    return idleUntil !== null && idleUntil <= now ? "idled" : undefined;
  }

  private async admit({ context, alongside, forChange, ...submission }: Params<"admit">): Promise<Verdict> {
    const { id } = submission.claimant;
    const decide = <V extends Verdict | undefined>(judge: (board: Board) => V): Promise<V> =>
      this.transact(id, (board) => {
        const verdict = judge(board);
        if (forChange && verdict?.verdict === "continue") admission.beginChange(board, id);
        return verdict;
      });

    const standing = await decide((board) => admission.currentVerdict(board, submission));
    if (standing) return standing;
    // Outside the transaction: reading the repository must not stall anyone else's verdict.
    const plans = [submission.plan, ...alongside];
    const claims = await Promise.all(plans.map((plan) => this.parts.registry.claimsOf(plan, context)));
    return decide((board) => admission.submit(board, submission, uniqueClaims(claims.flat())));
  }

  /** Submits the plan for real, on a board that is thrown away. */
  private async check({ plan, context }: Params<"check">): Promise<Result<"check">> {
    const claims = await this.parts.registry.claimsOf(plan, context);
    const board = new Board(await this.parts.store.intents({ liveOnly: true }), this.parts.now());
    const { worktree } = context;
    const claimant = {
      id: "",
      session: "",
      agent: "",
      worktree,
      branch: null,
      owner: { pid: 1, started: "" },
    };
    const verdict = admission.submit(board, { claimant, revision: 1, plan, mayWait: true }, claims);
    return {
      verdict: verdict.verdict === "continue" ? "continue" : "hold",
      concepts: unique(claims.filter(({ symbol }) => symbol).map(claimTarget)),
      files: claimedFiles(claims),
      conflicts: verdict.verdict === "continue" ? [] : verdict.conflicts,
      notices: verdict.verdict === "continue" ? verdict.notices : [],
    };
  }

  private async override(idPrefix: string, apply: (board: Board, intent: Intent) => void): Promise<Intent> {
    const found = await this.findOne(idPrefix);
    return this.transact(found.id, (board) => {
      apply(board, board.find(found.id) ?? found);
      return board.find(found.id) ?? found;
    });
  }

  private async findOne(idPrefix: string): Promise<Intent> {
    const [match, ...others] = await this.parts.store.intents({ liveOnly: false, idPrefix });
    if (!match) {
      throw new TetherError(
        `no intent's id starts with "${idPrefix}". Run \`tether status --all\` to list them.`,
      );
    }
    if (others.length === 0) return match;
    const ids = [match, ...others].map(({ id }) => id);
    throw new TetherError(`"${idPrefix}" could be ${listSome(ids, 3)}. Give more of the id.`);
  }

  private async update(id: string | undefined, apply: (board: Board) => void): Promise<null> {
    await this.transact(id, apply);
    return null;
  }

  private async transact<T>(id: string | undefined, apply: (board: Board) => T): Promise<T> {
    const { result, live, woken } = await this.parts.store.transact(id, (intents) => {
      const board = new Board(intents, this.parts.now());
      const result = apply(board);
      const { changed, entries, live } = board;
      const wereHeld = new Set(intents.filter(isHeld).map((intent) => intent.id));
      return { result, changed, entries, live, woken: changed.filter((intent) => wereHeld.has(intent.id)) };
    });
    this.live = live;
    for (const intent of woken) this.parts.wake(intent);
    return result;
  }
}
