// Gathers what the rules need to know about a plan. That happens outside any transaction, so that
// reading the repository stalls nobody else's verdict.

import { formatCount } from "../../core/quantities.ts";
import { unique } from "../../core/text.ts";
import { claimedFiles, claimKey, claimTarget, uniqueClaims } from "../../intents/claim.ts";
import { claimsOf } from "../../intents/intent.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { MoveParams, PlanFacts } from "../../intents/moves/schemas.ts";
import type { Plan } from "../../intents/plan.ts";
import type { Busy, Conflict, Verdict } from "../../intents/verdict.ts";
import { claimsConflict } from "../../intents/verdicts/plan-overlaps.ts";
import type { OperationParams, OperationResult } from "../../protocol/operations.ts";
import { SlowJobs } from "../../protocol/slow-jobs.ts";
import type { PlanContext, Registry } from "../../registry/registry.ts";
import type { Logger } from "../../system/logger.ts";
import { hasTakenIn } from "../edits/taken-in.ts";
import { warnByUsage } from "../edits/usage.ts";
import type { FinishedWork } from "../finished/finished-work.ts";
import type { Lifecycle } from "../finished/lifecycle.ts";
import { ArrivalOrder } from "./arrival-order.ts";

/** `check` shows no guess that is less likely than this. */
const LEAST_LIKELIHOOD = 0.05;

export interface VerdictParts {
  ledger: Ledger;
  registry: Registry;
  lifecycle: Lifecycle;
  finishedWork: FinishedWork;
  /** The clone's git folder. Absent outside git. */
  gitFolder: string | undefined;
  log: Logger;
}

export class PlanVerdicts {
  private readonly parts: VerdictParts;
  private readonly readings = new SlowJobs<PlanFacts>();
  private readonly arrivals = new ArrivalOrder();

  constructor(parts: VerdictParts) {
    this.parts = parts;
  }

  async admit({ context, alongside, ...submission }: OperationParams<"admit">): Promise<Verdict | Busy> {
    const { ledger } = this.parts;
    const { claimant, plan, revision, mayWait } = submission;
    const intent = claimant.id;
    const waiting = ledger.find(intent)?.request;
    if (waiting && !waiting.change && waitsOnlyForRestingWork(waiting.conflicts)) {
      const { alreadyHas } = await this.lookForFinished(waiting, context.worktree);
      await ledger.play("alreadyHas", { intent, alreadyHas });
    }
    const existing = await ledger.play("standing", { intent, revision });
    if (existing) return existing;

    const [key, plans] = [`${intent} ${revision}`, [plan, ...alongside]];
    const facts = await this.factsOf(key, context, () =>
      this.arrivals.inTurn(key, plans, this.read(plans, context)),
    );
    if ("verdict" in facts) return facts;
    const verdict = await ledger
      .play("submit", { claimant, plan, revision, mayWait, facts })
      .finally(() => this.arrivals.leave(key));
    if (verdict.verdict === "continue") await ledger.waitUnlessOutage(warnByUsage(ledger, intent, []));
    return verdict;
  }

  async check({ plan, context, ...where }: OperationParams<"check">): Promise<OperationResult<"check">> {
    const facts = await this.factsOf(JSON.stringify([plan, context]), context, () =>
      this.read([plan], context),
    );
    if ("verdict" in facts) return facts;

    const rehearsal = { ...where, worktree: context.worktree, plan, facts };
    const { verdict, passed } = await this.parts.ledger.play("rehearse", rehearsal);
    const { claims, gists } = facts;
    const guesses = gists.flatMap(({ files }) => files.filter(({ weight }) => weight >= LEAST_LIKELIHOOD));
    return {
      verdict: verdict.verdict === "continue" ? "continue" : "hold",
      concepts: unique([
        ...claims.filter(({ symbol }) => symbol).map(claimTarget),
        ...claims.flatMap(({ concept }) => concept ?? []),
        ...guesses.flatMap(({ path, symbols }) => symbols.slice(0, 1).map(([symbol]) => `${path}#${symbol}`)),
      ]),
      files: unique([...claimedFiles(claims), ...guesses.map(({ path }) => path)]),
      claims: claims.map(claimKey),
      conflicts: verdict.verdict === "continue" ? [] : verdict.conflicts,
      notices: verdict.verdict === "continue" ? [...passed, ...verdict.notices] : [],
    };
  }

  private async factsOf(
    key: string,
    { worktree }: PlanContext,
    read: () => Promise<PlanFacts>,
  ): Promise<PlanFacts | Busy> {
    const outcome = await this.readings.outcome(key, read);
    return outcome?.value ?? stillReading(this.parts.registry, worktree);
  }

  private async read(plans: Plan[], context: PlanContext): Promise<PlanFacts> {
    const { registry, lifecycle } = this.parts;
    const [readings] = await Promise.all([
      Promise.all(plans.map((plan) => registry.read(plan, context))),
      lifecycle.review(),
    ]);
    const claims = uniqueClaims(readings.flatMap((reading) => reading.claims));
    return this.lookForFinished({ claims, gists: readings.map(({ gist }) => gist) }, context.worktree);
  }

  /** Adds to a plan's scope which of the finished work that it conflicts with is in this worktree already. */
  private async lookForFinished(
    { claims, gists }: MoveParams<"finishedInTheWay">,
    worktree: string,
  ): Promise<PlanFacts> {
    const { ledger, finishedWork } = this.parts;
    const finished = await ledger.play("finishedInTheWay", { claims, gists });
    const alreadyHas: string[] = [];
    for (const other of finished) {
      const named = claimedFiles(claimsOf(other).filter((claim) => claimsConflict(claims, [claim])));
      const isContested = (file: string): boolean => named.length === 0 || named.includes(file);
      const isIn = ledger.find(other.id)
        ? finishedWork.isIn(other, worktree, isContested)
        : hasTakenIn(other, worktree, isContested);
      if (await isIn) alreadyHas.push(other.id);
    }
    return { claims, gists, alreadyHas };
  }
}

/** Whether a hold could end by finished work turning up in the waiter's tree. It takes git to find that out. */
function waitsOnlyForRestingWork(conflicts: Conflict[]): boolean {
  const activities = new Set(conflicts.map(({ activity }) => activity));
  return activities.has("unmerged") && !activities.has("working") && !activities.has("queued");
}

export function stillReading(registry: Registry, worktree: string): Busy {
  const progress = registry.progress(worktree);
  if (!progress) return { verdict: "busy", reason: "comparing with the repository" };
  const { indexed, total } = progress;
  const count = total > 0 ? `: ${formatCount(indexed)} of ${formatCount(total)} files` : "";
  return { verdict: "busy", reason: `indexing the repository${count}` };
}
