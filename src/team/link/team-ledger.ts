import { type Intent, isCounted } from "../../intents/intent.ts";
import type { LogAudit } from "../../intents/log/entry.ts";
import { type Ledger, Outage, type Wake } from "../../intents/moves/ledger.ts";
import { shouldWake } from "../../intents/moves/notices.ts";
import {
  type EventMove,
  type Move,
  type MoveParams,
  type MoveResult,
  moveSchemas,
} from "../../intents/moves/schemas.ts";
import type { Logger } from "../../system/logger.ts";
import type { Membership } from "../../system/settings/team/membership.ts";
import { IntentCopier } from "./intent-copier.ts";
import type { KeptMarksStore } from "./kept-marks-store.ts";
import { type EnterResult, TeamLink } from "./link.ts";
import { Outbox } from "./outbox.ts";
import type { TeamCopyStore } from "./team-copy-store.ts";
import { handlesIn, WireTranslator } from "./wire-translator.ts";

const KEEP_UNUSED_MARKS_MS = 30 * 24 * 3600_000;
const LOOK_AGAIN_MS = 5000;

export interface TeamLedgerParts {
  membership: Membership;
  cloneId: string;
  marks: KeptMarksStore;
  copies: TeamCopyStore;
  wake: Wake;
  log: Logger;
}

/** Has a team master play the moves, and keeps a copy of this site's intents from its pushes. */
export class TeamLedger implements Ledger {
  readonly isShared = true;
  readonly link: TeamLink;
  identity: string | undefined;
  counted: readonly Intent[] = [];
  /** How many pieces of work have yet to tell the team master something. */
  backlog = 0;
  private readonly parts: TeamLedgerParts;
  private readonly outbox: Outbox;
  private readonly copier: IntentCopier;
  private knownTranslator: WireTranslator | undefined;
  private noteFirstEntry = (): void => {};
  /** Resolves at the first answer to `enter`. Nothing can be sent before that has brought the site's name. */
  private readonly firstEntry = new Promise<void>((resolve) => {
    this.noteFirstEntry = resolve;
  });
  private lastTold: Promise<unknown> = Promise.resolve();

  constructor(parts: TeamLedgerParts) {
    this.parts = parts;
    this.link = new TeamLink({
      ...parts,
      onEntry: (entry) => this.enter(entry),
      onPush: (changed) => this.hear(changed),
      // Waiters ask again, and learn why nothing happens.
      onDown: () => this.wakeAll(this.counted),
    });
    this.outbox = new Outbox(this.link);
    this.copier = new IntentCopier(this, parts.copies, parts.log);
  }

  find(id: string): Intent | undefined {
    return this.counted.find((intent) => intent.id === id);
  }

  now(): number {
    return this.link.now();
  }

  requireReady(): Promise<void> {
    return this.link.renew();
  }

  async requireNoOutage(): Promise<void> {
    if (!this.identity) await this.link.renew();
    if (this.link.failure) throw this.link.failure;
  }

  async caughtUp(): Promise<void> {
    await this.firstEntry;
    await this.lastTold.catch(() => {});
  }

  async play<M extends Move>(move: M, params: MoveParams<M>): Promise<MoveResult<M>> {
    return this.read(move, await this.outbox.send(move, this.write(move, params), { waitsOutOutage: false }));
  }

  async tell<M extends EventMove>(move: M, params: MoveParams<M>): Promise<MoveResult<M>> {
    const told = this.firstEntry.then(() =>
      this.outbox.send(move, this.write(move, params), { waitsOutOutage: true }),
    );
    this.lastTold = told;
    return this.read(move, await told);
  }

  async waitUnlessOutage(work: Promise<unknown>): Promise<null> {
    const done = new AbortController();
    this.backlog++;
    const finished = work.finally(() => {
      this.backlog--;
      done.abort();
    });
    finished.catch((error) => this.parts.log.warn({ err: error }, "the team master was not told"));
    while (!done.signal.aborted && !this.link.failure)
      await this.link.changed.next(LOOK_AGAIN_MS, done.signal);
    if (done.signal.aborted) await finished;
    return null;
  }

  readonly intents: Ledger["intents"] = async (filter) => {
    const intents = await this.link.request("intents", filter);
    return this.translator.receive(intents);
  };

  readonly log: Ledger["log"] = (filter) => this.link.request("log", filter);

  readonly forget: Ledger["forget"] = async (intent) => {
    await this.caughtUp();
    return this.link.request("forget", { intent });
  };

  async verifyLog(): Promise<LogAudit> {
    await this.requireReady();
    for (;;) {
      const audit = await this.link.request("verifyLog", {});
      if (!("verdict" in audit)) return audit;
    }
  }

  private get translator(): WireTranslator {
    if (!this.knownTranslator) throw this.link.failure;
    return this.knownTranslator;
  }

  /** A move's parameters as they are sent. The schema drops whatever else the values carry. */
  private write<M extends Move>(move: M, params: MoveParams<M>): unknown {
    return this.translator.send(moveSchemas[move].params.parse(params));
  }

  private read<M extends Move>(move: M, answer: unknown): MoveResult<M> {
    const { data, success } = moveSchemas[move].result.safeParse(answer);
    if (!success) throw new Outage(this.parts.membership.url, "its answer made no sense");
    return this.translator.receive(data) as MoveResult<M>;
  }

  private enter({ team, site, intents }: EnterResult): void {
    const { membership, marks } = this.parts;
    if (!this.knownTranslator) marks.prune(handlesIn(intents), Date.now() - KEEP_UNUSED_MARKS_MS);
    this.knownTranslator = new WireTranslator(site, marks);
    this.identity = JSON.stringify([team, membership.repository, site]);
    this.noteFirstEntry();
    const before = this.counted;
    this.counted = this.knownTranslator.receive(intents);
    this.wakeAll([...before.filter(({ id }) => !this.find(id)), ...this.counted]);
    this.copier.catchUp();
  }

  private hear(changed: Intent[]): void {
    for (const intent of this.translator.receive(changed)) {
      const before = this.find(intent.id);
      const others = this.counted.filter((each) => each !== before);
      this.counted = isCounted(intent) ? [...others, intent] : others;
      if (shouldWake(before, intent)) this.parts.wake(intent);
      this.copier.note(intent);
    }
  }

  private wakeAll(intents: readonly Intent[]): void {
    for (const intent of intents) this.parts.wake(intent);
  }
}
