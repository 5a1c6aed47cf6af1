// A tool call is compared with its rivals outside any transaction, as that takes git and a parser. It is
// then decided inside one, provided that its rivals are still the same. If they are not, it is compared
// again, which is why two colliding edits that arrive together cannot both pass.
import type { Change } from "../../core/change.ts";
import type { Intent } from "../../core/intent.ts";
import type { Busy, Verdict } from "../../core/verdict.ts";
import type { PlanContext } from "../../registry/registry.ts";
import {
  type ChangeFacts,
  continueFor,
  currentVerdict,
  type Submission,
  submitChange,
  wasAllowed,
} from "../admission.ts";
import type { VerdictParts } from "../plan-verdicts.ts";
import type { Params } from "../protocol.ts";
import { SlowJobs } from "../slow-jobs.ts";
import { recordWrites, reportCollisions } from "../writes.ts";
import { warnNewUser, warnUsers } from "./contracts.ts";
import { type Inspected, inspect } from "./inspection.ts";
import { findRivals, type Rival, stampOf } from "./rivals.ts";
import { trace } from "./tracing.ts";

const STILL_COMPARING: Busy = { verdict: "busy", reason: "comparing this change with others' work" };

export class ChangeVerdicts {
  private readonly parts: VerdictParts;
  private readonly comparisons = new SlowJobs<ChangeFacts>();
  private readonly aftermaths = new SlowJobs<void>();

  constructor(parts: VerdictParts) {
    this.parts = parts;
  }

  /** Nothing if the plan that it was made under has to be admitted again. */
  async admit(
    submission: Submission,
    change: Change,
    context: PlanContext,
  ): Promise<Verdict | Busy | undefined> {
    const { id } = submission.claimant;
    let facts: ChangeFacts = { claims: [], findings: [] };
    let compared = stampOf([]);
    for (;;) {
      const step = await this.parts.ledger.transact(id, (board) => {
        const onPlan = currentVerdict(board, submission);
        if (onPlan?.verdict !== "continue") return { verdict: onPlan };
        const author = board.get(id);
        if (wasAllowed(author, change)) return { verdict: continueFor(author) };
        const rivals = findRivals(author, change, board.counted);
        return stampOf(rivals) === compared
          ? { verdict: submitChange(board, submission, change, facts) }
          : { author, rivals };
      });
      if (!step.rivals) return step.verdict;

      compared = stampOf(step.rivals);
      const compare = (): Promise<ChangeFacts> => this.compare(step.author, change, step.rivals, context);
      const outcome = await this.comparisons.outcome(JSON.stringify([id, change, compared]), compare);
      if (!outcome) return STILL_COMPARING;
      facts = outcome.value;
    }
  }

  /** Turns what was written into claims, and tells whoever it affects. */
  async report({ intent: id, writes, context, ...report }: Params<"changed">): Promise<void> {
    const { ledger, registry } = this.parts;
    const traced = await Promise.all(writes.map((write) => trace(write, "no symbol", registry, context)));
    const found = await ledger.transact(id, (board) => {
      const author = board.find(id);
      const own = recordWrites(board, id, { ...report, writes: traced });
      if (!author || own.length === 0) return undefined;
      warnUsers(board, author, own);
      warnNewUser(board, board.get(id));
      return { author, edits: own.filter(({ kind }) => kind !== "announced") };
    });
    if (!found) return;
    // If this takes long, the alerts arrive by themselves when it is done.
    const call = { ...found, context, discards: [], written: true };
    await this.aftermaths.outcome(crypto.randomUUID(), () => this.findCollisions(call));
  }

  private async compare(
    author: Intent,
    change: Change,
    rivals: Rival[],
    context: PlanContext,
  ): Promise<ChangeFacts> {
    const { registry, lifecycle } = this.parts;
    if (rivals.some(({ against }) => against === "unmerged")) await lifecycle.review();
    const edits = await Promise.all(change.edits.map((edit) => trace(edit, "whole file", registry, context)));
    const call = { author, context, edits, discards: change.discards, written: false };
    return {
      claims: edits.flatMap(({ claims }) => claims),
      findings: await inspect(call, rivals, this.parts),
    };
  }

  private async findCollisions(call: Inspected): Promise<void> {
    const { ledger } = this.parts;
    const { author } = call;
    const rivals = findRivals(author, call, ledger.counted).filter(({ against }) => against !== "request");
    const findings = rivals.length > 0 ? await inspect(call, rivals, this.parts) : [];
    if (findings.length > 0)
      await ledger.transact(author.id, (board) => reportCollisions(board, author.id, findings));
  }
}
