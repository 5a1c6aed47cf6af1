// Answers each request of the protocol, on one ledger.
import { v4 as uuid } from "uuid";
import { TetherError } from "../../core/errors.ts";
import { listSome, shortId } from "../../core/text.ts";
import { worktreesOf } from "../../intents/change.ts";
import type { DeclaredConcept } from "../../intents/claim.ts";
import { awaitsInput, claimsOf, type Intent, isLive, type ProcessIdentity } from "../../intents/intent.ts";
import type { LogAudit } from "../../intents/log/entry.ts";
import type { MergeState } from "../../intents/merge-state.ts";
import { type Ledger, Outage, type WaitingReport } from "../../intents/moves/ledger.ts";
import type { EventMove, MoveParams } from "../../intents/moves/schemas.ts";
import type { Busy, EventNotice } from "../../intents/verdict.ts";
import { threadLessons } from "../../memory/threads/notes.ts";
import type { Thread } from "../../memory/threads/thread.ts";
import type { HandlersOf } from "../../protocol/answering.ts";
import type { OperationParams, OperationResult, operations } from "../../protocol/operations.ts";
import { SlowJobs } from "../../protocol/slow-jobs.ts";
import type { PlanContext, Registry } from "../../registry/registry.ts";
import type { Logger } from "../../system/logger.ts";
import { SharedCheckouts } from "../checkout/shared-checkouts.ts";
import { ChangeVerdicts } from "../edits/change-verdicts.ts";
import { KnownConflicts } from "../edits/known-conflicts.ts";
import { admissionForTeam, planForTeam } from "../edits/outgoing.ts";
import { TakenBack } from "../edits/taken-back.ts";
import { FinishedWork } from "../finished/finished-work.ts";
import { Landings } from "../finished/landings.ts";
import { Lifecycle } from "../finished/lifecycle.ts";
import { MergeStates } from "../finished/merge-states.ts";
import { ConceptListings } from "../plans/concept-listings.ts";
import { PlanVerdicts } from "../plans/plan-verdicts.ts";
import { snapshotHandlers } from "../snapshots/handlers.ts";
import type { Histories } from "../snapshots/histories.ts";
import { findIntent } from "../snapshots/losses.ts";
import { RunningSyncs } from "../snapshots/running-syncs.ts";
import { WatchedCalls } from "../snapshots/watched-calls.ts";
import type { CommitStore } from "../sqlite/commit-store.ts";
import type { ConceptStore } from "../sqlite/concept-store.ts";

export type Handlers = Omit<HandlersOf<typeof operations>, "hello" | "join">;

export interface CoordinatorParts {
  ledger: Ledger;
  concepts: ConceptStore;
  commits: CommitStore;
  registry: Registry;
  histories: Histories;
  /** The clone's git folder. Absent outside git. */
  gitFolder: string | undefined;
  isAlive(owner: ProcessIdentity): boolean;
  threadOf(intent: string): Thread | undefined;
  /** The id of a stage's pipeline, or of any other session itself. */
  rootOf(session: string): string;
  log: Logger;
}

export class Coordinator {
  readonly handlers: Handlers;
  private readonly parts: CoordinatorParts;
  private readonly ledger: Ledger;
  private readonly finishedWork: FinishedWork;
  private readonly lifecycle: Lifecycle;
  private readonly landings: Landings;
  private readonly plans: PlanVerdicts;
  private readonly changes: ChangeVerdicts;
  private readonly knownConflicts: KnownConflicts;
  private readonly takenBack: TakenBack;
  private readonly calls: WatchedCalls;
  private readonly syncs: RunningSyncs;
  private readonly checkouts: SharedCheckouts;
  private readonly mergeStates: MergeStates | undefined;
  private readonly mergeReadings = new SlowJobs<Record<string, MergeState>>();
  private readonly listings: ConceptListings;
  private readonly reviews = new SlowJobs<void>();
  private readonly audits = new SlowJobs<LogAudit>();

  constructor(parts: CoordinatorParts) {
    this.parts = parts;
    this.ledger = parts.ledger;
    this.listings = new ConceptListings(parts.registry, parts.ledger);
    this.checkouts = new SharedCheckouts(parts);
    this.finishedWork = new FinishedWork(parts.gitFolder, parts.log);
    const shared = { ...parts, finishedWork: this.finishedWork };
    this.takenBack = new TakenBack(parts.ledger);
    this.calls = new WatchedCalls({
      ...parts,
      report: async (report) => {
        await this.takenBack.review(report.intent);
        return this.changes.report(this.withConcepts(report));
      },
    });
    this.mergeStates = parts.gitFolder ? new MergeStates(parts.gitFolder, parts.log) : undefined;
    this.syncs = new RunningSyncs(parts);
    const isSyncing = (worktree: string): boolean =>
      parts.histories.parts.store.syncIn(worktree) !== undefined;
    this.lifecycle = new Lifecycle({ ...shared, calls: this.calls, isSyncing });
    this.landings = new Landings(parts.ledger, this.lifecycle);
    this.knownConflicts = new KnownConflicts({ ...shared, isSyncing });
    this.plans = new PlanVerdicts({ ...shared, lifecycle: this.lifecycle });
    this.changes = new ChangeVerdicts({ ...shared, lifecycle: this.lifecycle });
    const alertsOf = (intent: string): Promise<EventNotice[]> => this.noticesOf(intent);
    this.handlers = {
      ...this.ownHandlers,
      ...snapshotHandlers({ ...parts, calls: this.calls, syncs: this.syncs, alertsOf }),
    };
  }

  private readonly ownHandlers: Omit<Handlers, keyof ReturnType<typeof snapshotHandlers>> = {
    prepare: async ({ worktree }) => {
      const { registry, log } = this.parts;
      await this.ledger.requireReady();
      registry.refresh(worktree).catch((error) => log.warn({ err: error }, "indexing failed"));
      return null;
    },
    admit: async (params) => {
      const answer = await this.admit(this.withConcepts(params)).catch(outageAsBusy);
      return answer.verdict === "hold" ? { ...answer, fault: this.lifecycle.fault } : answer;
    },
    diff: async ({ intent, of }) => {
      const [reader, author] = [this.ledger.find(intent), this.ledger.find(of)];
      const claims = reader ? claimsOf(reader) : [];
      return author ? this.finishedWork.diffFor(author, claims, this.parts.registry) : "";
    },
    lessons: async ({ of }) => {
      const thread = this.parts.threadOf(of);
      if (!thread) return [];
      // A run's intent has the run's id, whichever session it belongs to.
      const authors = [of, (await findIntent(this.ledger, of))?.session];
      return threadLessons(thread, (session) => authors.includes(this.parts.rootOf(session)));
    },
    tookIn: (params) => this.tell("tookIn", params),
    forgoSync: (params) => this.tell("forgoSync", params),
    withdraw: (params) => this.tell("withdraw", params),
    cancel: (params) => this.tell("cancel", params),
    idle: (params) => this.tell("idle", params),
    pause: (params) => this.tell("pause", params),
    carryOn: (params) => this.tell("carryOn", params),
    gatesRan: (params) => this.tell("gatesRan", params),
    neighbours: (params) => this.checkouts.unfinishedEdits(params),
    checkCommit: (params) => this.checkouts.checkCommit(params),
    expectCommits: (params) => this.checkouts.expectCommits(params),
    awaitInput: (params) => this.tell("awaitInput", params),
    takeOver: (params) => this.takeOver(params),
    end: (params) => this.end(params),
    retire: ({ intent, isTaken }) => this.retire(intent, isTaken),

    check: async ({ plan, ...params }) => {
      await this.ledger.requireReady();
      return this.plans.check({
        ...this.withConcepts(params),
        plan: this.ledger.isShared ? planForTeam(plan) : plan,
      });
    },
    status: async ({ idPrefix, all }) => {
      await this.reviewWithTimeLimit();
      return idPrefix ? this.findAtMostOne(idPrefix) : this.ledger.intents({ countedOnly: !all });
    },
    review: async ({ job }) => {
      await this.ledger.requireReady();
      const isDone = await this.reviews.outcome(job, () => this.lifecycle.review());
      return isDone ? null : { verdict: "busy", reason: "looking for work that has landed" };
    },
    mergeStates: async ({ job }) => {
      const states = await this.mergeReadings.outcome(job, () => this.readMergeStates());
      return states ? { states: states.value } : { verdict: "busy", reason: "trying merges" };
    },
    landing: (params) => this.landings.record(params),
    log: async ({ idPrefix, limit }) => {
      await this.reviewWithTimeLimit();
      return this.ledger.log({ intent: idPrefix && (await this.findOne(idPrefix)).id, limit });
    },
    verifyLog: async () => {
      const audit = await this.audits.outcome("log", () => this.ledger.verifyLog());
      return audit?.value ?? { verdict: "busy", reason: "reading the log" };
    },
    forget: async ({ idPrefix }) => {
      await this.ledger.requireReady();
      // An intent whose process was killed is live until a sweep.
      await this.sweep();
      const [intent] = await this.findAtMostOne(idPrefix);
      return intent ? this.ledger.forget(intent.id) : null;
    },
    allow: (params) => this.override("allow", params),
    replan: (params) => this.override("replan", params),
    cancelHold: (params) => this.override("cancelHold", params),
    release: (params) => this.override("release", params),
    stop: ({ idPrefix }) => this.stop(idPrefix),

    concepts: (params) => this.listings.all(this.withConcepts(params).context),
    conceptClaims: async (params) => {
      // Work that has landed claims nothing. The concepts are worth listing while a team master is away.
      await this.reviewWithTimeLimit().catch(() => {});
      return this.listings.withClaimants(this.withConcepts(params));
    },
    declareConcept: async (concept) => {
      this.parts.concepts.declare(concept);
      return null;
    },
    removeConcept: async ({ name }) => this.parts.concepts.remove(name),
  };

  /**
   * The intents that keep this master running. One that awaits input can be left in the database for the next
   * master, unless it has a lease to be renewed.
   */
  get liveIntents(): Intent[] {
    return this.ledger.counted.filter(
      (intent) => isLive(intent) && (this.ledger.isShared || !awaitsInput(intent)),
    );
  }

  async sweep(): Promise<void> {
    this.syncs.sweep();
    await this.lifecycle.sweep();
    await this.calls.sweep();
  }

  /** Sends a report that an earlier master kept through an outage. */
  async resume({ move, params }: WaitingReport): Promise<unknown> {
    if (move === "report") return this.changes.resumeReport(params);
    if (move !== "end") return this.ledger.tell(move, params as MoveParams<EventMove>);
    const { intent, ending } = params as OperationParams<"end">;
    return this.lifecycle.end(intent, ending);
  }

  private async admit(asked: OperationParams<"admit">): Promise<OperationResult<"admit">> {
    const { ledger, registry } = this.parts;
    await ledger.requireNoOutage();
    const worktrees = [asked.claimant.worktree, ...(asked.change ? worktreesOf(asked.change) : [])];
    const busy = await this.syncs.busyIn(worktrees);
    if (busy) return busy;
    const params = ledger.isShared ? await admissionForTeam(asked, registry) : asked;
    const { change, claimant, revision, context } = params;
    await this.takenBack.review(claimant.id);
    const known = ledger.find(claimant.id);
    // A conflict that is over must not bring on a sync.
    if (change && known?.knownConflicts.length)
      await this.reviews.outcome(uuid(), () => this.knownConflicts.review());
    // Nearly every change comes under a plan that has its continue, and then takes one move.
    let isPlanAdmitted = change && known?.state === "active" && known.revision === revision;
    for (; ; isPlanAdmitted = false) {
      if (!isPlanAdmitted) {
        const onPlan = await this.plans.admit(params);
        if (onPlan.verdict !== "continue" || !change) return onPlan;
      }
      const onChange = change && (await this.changes.admit(params, change, context));
      if (onChange) return onChange;
    }
  }

  /** An intent's notices. One that no longer counts may still have that of its lapse. */
  private async noticesOf(id: string): Promise<EventNotice[]> {
    const { ledger } = this;
    const counted = ledger.find(id);
    if (counted || !ledger.isShared) return counted?.alerts ?? [];
    const listing = ledger.requireNoOutage().then(() => ledger.intents({ countedOnly: false, idPrefix: id }));
    const [found] = await listing.catch(() => []);
    return found?.alerts ?? [];
  }

  private async takeOver({
    intent,
    owner,
  }: OperationParams<"takeOver">): Promise<OperationResult<"takeOver">> {
    await this.ledger.requireReady();
    const last = this.ledger.find(intent)?.owner;
    const gone = last && !this.parts.isAlive(last) ? last : null;
    const taken = await this.ledger.play("takeOver", { intent, owner, gone });
    return (
      taken ?? { verdict: "busy", reason: `process ${last?.pid} is still at work on ${shortId(intent)}` }
    );
  }

  private async override(
    move: "allow" | "replan" | "cancelHold" | "release",
    { idPrefix, seen }: OperationParams<"allow">,
  ): Promise<Intent> {
    await this.ledger.requireReady();
    return this.ledger.play(move, { intent: (await this.findOne(idPrefix)).id, seen });
  }

  private async stop(idPrefix: string): Promise<Intent> {
    await this.ledger.requireReady();
    const { id, owner } = await this.findOne(idPrefix);
    const intent = await this.ledger.play("stop", { intent: id, isRunning: this.parts.isAlive(owner) });
    if (!awaitsInput(intent)) return intent;
    // It has no process whose death would end it.
    await this.lifecycle.end(id, "interrupted");
    return { ...(await this.findOne(id)), owner: intent.owner };
  }

  private end(params: OperationParams<"end">): Promise<null> {
    const ended = this.lifecycle.end(params.intent, params.ending);
    return this.ledger.waitUnlessOutage(ended, { move: "end", params });
  }

  private async retire(intent: string, isTaken: boolean): Promise<null> {
    // One that was killed with its parent may not have been found dead yet.
    await this.end({ intent, ending: "interrupted" });
    const fate = isTaken
      ? ({ state: "merged", why: "its changes are in its parent's worktree" } as const)
      : ({ state: "abandoned", why: "its parent has dropped it" } as const);
    return this.tell("fate", { intent, endedAt: this.ledger.find(intent)?.ended?.at ?? null, fate });
  }

  private tell<M extends EventMove>(move: M, params: MoveParams<M>): Promise<null> {
    return this.ledger.waitUnlessOutage(this.ledger.tell(move, params), { move, params });
  }

  /** Adds the concepts from `tether concepts add`. One of the same name in the settings comes first. */
  private withConcepts<P extends { context: PlanContext }>(params: P): P {
    const { context } = params;
    const isNew = ({ name }: DeclaredConcept): boolean =>
      !context.concepts.some((each) => each.name === name);
    const concepts = [...context.concepts, ...this.parts.concepts.all().filter(isNew)];
    return { ...params, context: { ...context, concepts } };
  }

  /** Reviews finished work, so that a listing shows what has landed, but does not wait out a slow git. */
  private async reviewWithTimeLimit(): Promise<void> {
    await this.ledger.requireReady();
    await this.reviews.outcome(uuid(), () =>
      this.lifecycle.review().then(() => this.knownConflicts.review()),
    );
  }

  /** None where git fails, as `status` is how the user finds out what is wrong. */
  private async readMergeStates(): Promise<Record<string, MergeState>> {
    const states = await this.mergeStates?.of(this.ledger.counted).catch((error) => {
      this.parts.log.warn({ err: error }, "could not read the branches from git");
    });
    return states ?? {};
  }

  private async findOne(idPrefix: string): Promise<Intent> {
    const [match] = await this.findAtMostOne(idPrefix);
    if (match) return match;
    throw new TetherError(
      `no intent's id starts with "${idPrefix}". Run \`tether status --all\` to list them.`,
    );
  }

  private async findAtMostOne(idPrefix: string): Promise<Intent[]> {
    const matches = await this.ledger.intents({ countedOnly: false, idPrefix });
    if (matches.length <= 1) return matches;
    const ids = matches.map(({ id }) => id);
    throw new TetherError(`"${idPrefix}" could be ${listSome(ids, 3)}. Give more of the id.`);
  }
}

/** Turns an outage into a busy answer. The shim waits, and asks again when the link's return wakes it. */
function outageAsBusy(error: unknown): Busy {
  if (error instanceof Outage) return { verdict: "busy", reason: error.reason, isOutage: true };
  throw error;
}
