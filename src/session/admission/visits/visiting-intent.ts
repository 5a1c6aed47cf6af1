// A session's intent with its own master, and with the master of each other clone that it writes in.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Intent } from "../../../intents/intent.ts";
import type { LossNotice } from "../../../intents/losses/loss.ts";
import type { Pause } from "../../../intents/pause.ts";
import type { Continue, EventNotice, Handoff, Refusal, SessionEnding } from "../../../intents/verdict.ts";
import type { MasterClient } from "../../../protocol/client.ts";
import type { SyncReport } from "../../sync-messages.ts";
import { CloneIntent } from "../clone-intent.ts";
import type { GuardedCall } from "../guarded-call.ts";
import type { IntentAtMaster, IntentClient, VerdictRequest } from "../intent-client.ts";
import type { AdmissionParts } from "../parts.ts";
import type { PlanList } from "../plans.ts";
import { findDeadlock } from "./deadlock.ts";
import { locatedEvidence, locatedFiles, locatedVerdict } from "./located.ts";
import { findOtherClones, keyOf, type OtherClone } from "./other-clones.ts";
import { pathsReachedBy, type ReachedPath } from "./reached-paths.ts";
import { openVisit, type Visit } from "./visit.ts";
import { pathsPlanned, planIn, type StatedPlans } from "./visiting-plan.ts";

const LOOK_FOR_DEADLOCK_MS = 1000;

type Answer = Continue | Refusal | undefined;

/** Another clone's continue, on its own copy of a call. */
interface Grant {
  intent: CloneIntent;
  role: OtherClone["role"];
  call: GuardedCall;
  verdict: Continue;
}

/** A call runs only when every one of those masters lets it, and each is told what it wrote. */
export class VisitingIntent implements IntentClient {
  /** The intent with the master of the clone that the session was started in. */
  private readonly own: CloneIntent;
  private readonly home: AdmissionParts;
  private readonly opening = new Map<string, Promise<Visit | undefined>>();
  private readonly visits = new Map<string, Visit>();
  private readonly grants = new WeakMap<GuardedCall, Grant[]>();
  /** The intents that were given these handoffs by another clone's master. */
  private readonly recipients = new WeakMap<Handoff, CloneIntent>();
  private stated: StatedPlans;

  constructor(parts: AdmissionParts, plans: PlanList, cwd: string, id?: string) {
    this.own = new CloneIntent(parts, plans, cwd, id);
    this.home = parts;
    this.stated = { plans, cwd, home: parts.workspace.worktree, editsAreSeen: parts.editsAreSeen };
  }

  get id(): string {
    return this.own.id;
  }

  get master(): MasterClient {
    return this.own.master;
  }

  get worktree(): string {
    return this.own.worktree;
  }

  get plans(): PlanList {
    return this.own.plans;
  }

  get writesFound(): number {
    return this.own.writesFound;
  }

  get losses(): readonly LossNotice[] {
    const lostElsewhere = this.elsewhere.flatMap(({ losses, worktree }) =>
      losses.map((loss) => ({ ...loss, files: locatedFiles(loss.files, worktree) })),
    );
    return [...this.own.losses, ...lostElsewhere];
  }

  get syncs(): readonly SyncReport[] {
    return [...this.own.syncs, ...this.elsewhere.flatMap(({ syncs }) => syncs)];
  }

  unresolvedConflicts(): string[] {
    return [
      ...this.own.unresolvedConflicts(),
      ...this.elsewhere.flatMap((intent) => intent.unresolvedConflicts()),
    ];
  }

  propose(plans: PlanList, cwd: string): void {
    this.own.propose(plans, cwd);
    this.stated = { ...this.stated, plans, cwd };
    for (const { intent, workspace } of this.visits.values())
      intent.propose([planIn(workspace.worktree, this.stated)], workspace.worktree);
  }

  async verdict(request: VerdictRequest): Promise<Answer> {
    const { call } = request;
    const others = call ? findOtherClones(this.home.workspace, this.pathsOf(call)) : [];
    if (call && others.length > 0)
      return this.unlessDeadlocked(request, (signal) => this.askAll(others, call, { ...request, signal }));
    if (this.visits.size === 0) return this.own.verdict(request);
    return this.unlessDeadlocked(request, (signal) => this.own.verdict({ ...request, signal }));
  }

  async begin(call: GuardedCall, verdict: Continue): Promise<void> {
    const grants = (this.grants.get(call) ?? []).filter(({ role }) => role === "owner");
    if (grants.length === 0) return this.own.begin(call, verdict);
    try {
      for (const grant of grants) await grant.intent.begin(grant.call, grant.verdict);
      await this.own.begin(call, verdict);
    } catch (error) {
      takeBack(grants);
      this.own.takeBack(call);
      throw error;
    }
  }

  inCheckout(checkout: string): IntentAtMaster {
    return this.elsewhere.find(({ worktree }) => worktree === checkout) ?? this.own;
  }

  recipientOf(handoff: Handoff): IntentAtMaster {
    return this.recipients.get(handoff) ?? this.own;
  }

  finishCalls(author: string): void {
    this.elsewhereFirst((intent) => intent.finishCalls(author));
    this.own.finishCalls(author);
  }

  finishAllCalls(): Promise<void> {
    this.elsewhereFirst((intent) => void intent.finishAllCalls());
    return this.own.finishAllCalls();
  }

  /** The gates run in its own clone, and say nothing of the others. */
  reportGates(gates: Intent["gates"]): Promise<void> {
    return this.own.reportGates(gates);
  }

  /** An earlier process has left no visits; see `awaitInput`. */
  takeOver(signal: AbortSignal): Promise<string[]> {
    return this.own.takeOver(signal);
  }

  async latestNotices(): Promise<EventNotice[]> {
    const noticesElsewhere = this.elsewhere.map(async (intent) =>
      locatedEvidence(await intent.latestNotices(), intent.worktree),
    );
    return (await Promise.all([this.own.latestNotices(), ...noticesElsewhere])).flat();
  }

  cancel(): void {
    this.elsewhereFirst((intent) => intent.cancel());
    this.own.cancel();
  }

  idle(releaseAfterMs: number, pause: Pause | null): void {
    this.elsewhereFirst((intent) => intent.idle(releaseAfterMs, pause));
    this.own.idle(releaseAfterMs, pause);
  }

  pause(pause: Pause | null): void {
    this.own.pause(pause);
    for (const intent of this.elsewhere) intent.pause(pause);
  }

  carryOn(): void {
    this.own.carryOn();
    for (const intent of this.elsewhere) intent.carryOn();
  }

  /** The visits end, as the process that carries on would not know of them. Their work counts as unmerged. */
  async awaitInput(): Promise<void> {
    await Promise.all([this.endVisits("interrupted"), this.own.awaitInput()]);
  }

  async end(ending: SessionEnding): Promise<void> {
    await Promise.all([this.endVisits(ending), this.own.end(ending)]);
  }

  /** The intents in other clones. One whose clone has been deleted is let go. */
  private get elsewhere(): CloneIntent[] {
    for (const [key, { workspace, intent }] of this.visits) {
      if ([workspace.worktree, dirname(workspace.stateFolder)].every(existsSync)) continue;
      intent.master.close();
      this.visits.delete(key);
      this.opening.delete(key);
    }
    return [...this.visits.values()].map(({ intent }) => intent);
  }

  /**
   * Reports to the other clones before its own. A superproject's master watches its submodules too, and what a
   * submodule's has put back by then is neither put back nor told twice.
   */
  private elsewhereFirst(report: (intent: CloneIntent) => void): void {
    const intents = this.elsewhere;
    for (const intent of intents) report(intent);
    this.own.reportAfter(intents);
  }

  private pathsOf({ effect }: GuardedCall): ReachedPath[] {
    const planned = this.home.editsAreSeen ? [] : pathsPlanned(this.stated);
    return [...pathsReachedBy(effect), ...planned.map((path): ReachedPath => ({ path, how: "names" }))];
  }

  /** Asks the other clones, and its own last. An allowed call counts there at once, so none is kept for a refused one. */
  private async askAll(others: OtherClone[], call: GuardedCall, request: VerdictRequest): Promise<Answer> {
    const onPlan = await this.own.verdict({ ...request, call: undefined });
    if (onPlan?.verdict !== "continue") return onPlan;

    const grants: Grant[] = [];
    let own: Answer;
    let answer: Answer;
    try {
      let stop = await this.askOthers(others, call, request, grants);
      if (stop) return stop.answer;
      own = await this.own.verdict(request);
      if (own?.verdict !== "continue") return own;
      if (call.hasWaited) {
        // The files may have changed since the others judged the call.
        takeBack(grants.splice(0));
        stop = await this.askOthers(others, call, request, grants);
        if (stop) return stop.answer;
      }
      this.grants.set(call, grants);
      answer = joined(own, grants);
      return answer;
    } finally {
      if (!answer) takeBack(grants);
      if (!answer && own?.verdict === "continue") this.own.takeBack(call);
    }
  }

  /** Adds each continue to `grants`. Returns the first answer that is none. */
  private async askOthers(
    others: OtherClone[],
    original: GuardedCall,
    request: VerdictRequest,
    grants: Grant[],
  ): Promise<{ answer: Refusal | undefined } | undefined> {
    for (const other of others) {
      const intent = (await this.visit(other))?.intent;
      if (!intent) continue;
      const call = original.copy();
      const answer = await intent.verdict({ ...request, call });
      original.objection ??= call.objection;
      const verdict = answer && locatedVerdict(answer, intent.worktree);
      for (const handoff of verdict?.handoffs ?? []) this.recipients.set(handoff, intent);
      if (verdict?.verdict !== "continue") return { answer: verdict };
      if (other.role === "outer") intent.takeBack(call);
      grants.push({ intent, role: other.role, call, verdict });
    }
    return undefined;
  }

  private async visit({ workspace }: OtherClone): Promise<Visit | undefined> {
    const key = keyOf(workspace);
    if (!this.opening.has(key)) this.opening.set(key, openVisit(this.home, workspace, this.stated));
    try {
      const visit = await this.opening.get(key);
      if (visit) this.visits.set(key, visit);
      return visit;
    } finally {
      if (!this.visits.has(key)) this.opening.delete(key);
    }
  }

  /** Waits for an answer, but gives a refusal if the wait closes a cycle that no one master can see. */
  private async unlessDeadlocked(
    { signal }: VerdictRequest,
    ask: (signal: AbortSignal) => Promise<Answer>,
  ): Promise<Answer> {
    const over = new AbortController();
    let refusal: Refusal | undefined;
    const watch = async (): Promise<void> => {
      while (!refusal) {
        await sleep(LOOK_FOR_DEADLOCK_MS, undefined, { signal: over.signal });
        refusal = await this.deadlock().catch(() => undefined);
      }
      over.abort();
    };
    watch().catch(() => {});
    try {
      return (await ask(AbortSignal.any([signal, over.signal]))) ?? refusal;
    } finally {
      over.abort();
    }
  }

  private async deadlock(): Promise<Refusal | undefined> {
    const listings = [this.own, ...this.elsewhere].map(({ master }) =>
      master.request("status", { all: false }),
    );
    const conflicts = findDeadlock(this.home.session, (await Promise.all(listings)).flat());
    return conflicts.length > 0 ? { verdict: "refuse", cause: "deadlock", conflicts } : undefined;
  }

  private async endVisits(ending: SessionEnding): Promise<void> {
    const endings: Promise<void>[] = [];
    this.elsewhereFirst((intent) => endings.push(intent.end(ending).finally(() => intent.master.close())));
    this.visits.clear();
    this.opening.clear();
    await Promise.all(endings);
  }
}

function takeBack(grants: Grant[]): void {
  for (const { intent, role, call } of grants) if (role === "owner") intent.takeBack(call);
}

/** The session's own continue, with what the other masters had to say. */
function joined(own: Continue, grants: Grant[]): Continue {
  const verdicts = [own, ...grants.map(({ verdict }) => verdict)];
  return {
    ...own,
    handoffs: verdicts.flatMap(({ handoffs }) => handoffs),
    notices: verdicts.flatMap(({ notices }) => notices),
    alerts: verdicts.flatMap(({ alerts }) => alerts),
  };
}
