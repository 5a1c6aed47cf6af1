// A change is compared with others' work outside any transaction, as that takes git and a parser. It is then
// decided inside one, provided that their work is still the same. If it is not, the change is compared again,
// which is why two overlapping edits that arrive together cannot both pass.
import type { Change } from "../../intents/change.ts";
import { type Claimant, claimsOf, type Intent } from "../../intents/intent.ts";
import type { ChangeFacts, MoveParams, Submission } from "../../intents/moves/schemas.ts";
import type { BaseCollision, Busy, Verdict } from "../../intents/verdict.ts";
import type { OtherWork } from "../../intents/verdicts/other-work.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import { SlowJobs } from "../../protocol/slow-jobs.ts";
import type { PlanContext } from "../../registry/registry.ts";
import { Serial } from "../../system/serial.ts";
import { BaseCollisions } from "../base/base-collisions.ts";
import type { VerdictParts } from "../plans/plan-verdicts.ts";
import { type ComparedCall, compareWithOthers } from "./comparison.ts";
import { outlinesOf, withFootprint } from "./footprints.ts";
import { withExtents } from "./outgoing.ts";
import { findRenamed } from "./renames.ts";
import { warnByUsage } from "./usage.ts";

const STILL_COMPARING: Busy = { verdict: "busy", reason: "comparing this change with others' work" };

export class ChangeVerdicts {
  private readonly parts: VerdictParts;
  private readonly comparisons = new SlowJobs<ChangeFacts>();
  private readonly base: BaseCollisions;
  private readonly baseChecks = new SlowJobs<BaseCollision | null>();
  /** Decides one change at a time, so that renames are looked for among all the edits decided before. */
  private readonly deciding = new Serial();

  constructor(parts: VerdictParts) {
    this.parts = parts;
    this.base = new BaseCollisions(parts);
  }

  /** The verdict on a change. Null if the plan that it was made under has to be admitted again. */
  async admit(
    { claimant, revision, mayWait }: Submission,
    change: Change,
    context: PlanContext,
  ): Promise<Verdict | Busy | null> {
    const { ledger } = this.parts;
    const intent = claimant.id;
    const onBase = await this.baseChecks.outcome(JSON.stringify([intent, change]), () =>
      this.findOnBase(claimant, change, context),
    );
    if (!onBase) return STILL_COMPARING;
    const behind = onBase.value;
    let facts: MoveParams<"change">["facts"] = null;
    for (;;) {
      const step = await this.deciding.run(() => {
        const renamed = findRenamed(change.edits, ledger.counted);
        return ledger.play("change", { intent, revision, mayWait, change, renamed, behind, facts });
      });
      if (step && "verdict" in step && step.verdict === "continue") this.readAhead(change);
      if (!step || "verdict" in step) return step;
      const author = ledger.find(intent);
      if (!author) return null;

      const { rivals: others, stamp } = step;
      const compare = (): Promise<ChangeFacts> => this.compare(author, change, others, context);
      const outcome = await this.comparisons.outcome(JSON.stringify([intent, change, stamp]), compare);
      if (!outcome) return STILL_COMPARING;
      facts = { ...outcome.value, stamp };
    }
  }

  /** Turns what was written into claims, and tells whoever it affects. */
  async report({ writes, context, ...report }: OperationParams<"changed">): Promise<void> {
    const { ledger, registry } = this.parts;
    const author = ledger.find(report.intent);
    const measured = ledger.isShared ? await withExtents(writes, author?.baseBranch ?? null) : writes;
    const withFootprints = await Promise.all(
      measured.map((write) => withFootprint(write, "no symbol", registry, context)),
    );
    const made = { ...report, writes: withFootprints };
    const waiting = { move: "report", params: { ...made, context } } as const;
    await ledger.waitUnlessOutage(this.record(made, author, context), waiting);
  }

  /** Records a report that an earlier master kept through an outage. */
  resumeReport(params: unknown): Promise<void> {
    const { context, ...report } = params as MoveParams<"report"> & { context: PlanContext };
    return this.record(report, undefined, context);
  }

  /** What a change collides with on the base branch. A detached HEAD is where it is on purpose, and lacks nothing. */
  private async findOnBase(
    claimant: Claimant,
    change: Change,
    context: PlanContext,
  ): Promise<BaseCollision | null> {
    const { id, worktree, branch, baseBranch, syncs, waitsForMerge } = claimant;
    const author = this.parts.ledger.find(id);
    if (!author || branch === null || !(syncs || waitsForMerge)) return null;
    const edits = change.edits.filter((edit) => edit.worktree === worktree);
    return this.base.find({ worktree, baseBranch, claims: claimsOf(author), edits, context });
  }

  /** Starts outlining an allowed edit while its tool runs, so that its report is answered sooner. */
  private readAhead({ edits }: Change): void {
    const [edit] = edits;
    if (edit) setImmediate(() => outlinesOf(edit, this.parts.registry).catch(() => {}));
  }

  private async record(
    report: MoveParams<"report">,
    before: Intent | undefined,
    context: PlanContext,
  ): Promise<void> {
    const { ledger } = this.parts;
    const positions = await ledger.tell("report", report);
    const own = report.writes.filter((_write, position) => positions?.includes(position));
    const author = before ?? ledger.find(report.intent);
    if (!author || own.length === 0) return;
    await warnByUsage(ledger, author.id, own);
    const edits = own.filter(({ kind }) => kind !== "announced");
    if (edits.length > 0)
      await this.findLateOverlaps({ author, edits, context, discards: [], written: true });
  }

  private async compare(
    author: Intent,
    change: Change,
    others: OtherWork[],
    context: PlanContext,
  ): Promise<ChangeFacts> {
    const { registry, lifecycle } = this.parts;
    if (others.some(({ against }) => against === "unmerged")) await lifecycle.review();
    const edits = await Promise.all(
      change.edits.map((edit) => withFootprint(edit, "whole file", registry, context)),
    );
    const { discards, refMoves } = change;
    const call = { author, context, edits, discards, refMoves, written: false };
    return {
      claims: edits.flatMap(({ claims }) => claims),
      findings: await compareWithOthers(call, others, this.parts),
    };
  }

  private async findLateOverlaps(call: ComparedCall): Promise<void> {
    const { ledger } = this.parts;
    const { author, edits } = call;
    const met = await ledger.tell("rivals", {
      intent: author.id,
      edits,
      renamed: findRenamed(edits, ledger.counted),
    });
    const others = met?.filter(({ against }) => against !== "request") ?? [];
    const conflicts = others.length > 0 ? await compareWithOthers(call, others, this.parts) : [];
    if (conflicts.length > 0) await ledger.tell("collide", { intent: author.id, findings: conflicts });
  }
}
