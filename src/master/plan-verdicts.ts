// Gathers what the rules need to know about a plan. That happens outside any transaction, so that
// reading the repository stalls nobody else's verdict.
import { type Claim, claimedFiles, claimTarget, uniqueClaims } from "../core/claim.ts";
import { collide, findPlanOverlaps, isHold } from "../core/collision.ts";
import type { Gist } from "../core/gist.ts";
import { blank, type Claimant, claimsOf, enqueue, isUnmerged } from "../core/intent.ts";
import { conflictOf, findObstacle } from "../core/obstacle.ts";
import type { Plan } from "../core/plan.ts";
import { unique } from "../core/text.ts";
import type { Busy, Verdict } from "../core/verdict.ts";
import type { PlanContext, Registry } from "../registry/registry.ts";
import { currentVerdict, noteAlreadyHas, type PlanFacts, submit } from "./admission.ts";
import { Board } from "./board.ts";
import { warnNewUser } from "./edit-guard/contracts.ts";
import type { FinishedWork } from "./finished-work/finished-work.ts";
import type { Ledger } from "./ledger.ts";
import type { Lifecycle } from "./lifecycle.ts";
import type { Params, Result } from "./protocol.ts";
import { SlowJobs } from "./slow-jobs.ts";

/** `check` shows no guess that is less likely than this. */
const LEAST_LIKELIHOOD = 0.05;

export interface VerdictParts {
  ledger: Ledger;
  registry: Registry;
  lifecycle: Lifecycle;
  finishedWork: FinishedWork;
  /** Absent outside git. */
  gitFolder: string | undefined;
  now(): number;
}

export class PlanVerdicts {
  private readonly parts: VerdictParts;
  private readonly readings = new SlowJobs<PlanFacts>();

  constructor(parts: VerdictParts) {
    this.parts = parts;
  }

  async admit({ context, alongside, ...submission }: Params<"admit">): Promise<Verdict | Busy> {
    const { ledger } = this.parts;
    const { claimant, plan, revision } = submission;
    const waiting = ledger.counted.find(({ id }) => id === claimant.id)?.request;
    if (!waiting?.change && waiting?.conflicts.some(({ activity }) => activity === "unmerged")) {
      const alreadyHas = await this.takenIn(waiting, context.worktree);
      await ledger.transact(claimant.id, (board) => noteAlreadyHas(board, claimant.id, alreadyHas));
    }
    const standing = await ledger.transact(claimant.id, (board) => currentVerdict(board, submission));
    if (standing) return standing;

    const facts = await this.read(`${claimant.id} ${revision}`, [plan, ...alongside], context);
    if ("verdict" in facts) return facts;
    return ledger.transact(claimant.id, (board) => {
      const verdict = submit(board, submission, facts);
      if (verdict.verdict === "continue") warnNewUser(board, board.get(claimant.id));
      return verdict;
    });
  }

  /** Submits the plan for real, on a board that is thrown away. */
  async check({ plan, context, branch, waitsForMerge }: Params<"check">): Promise<Result<"check">> {
    const facts = await this.read(JSON.stringify([plan, context]), [plan], context);
    if ("verdict" in facts) return facts;

    const board = new Board(this.parts.ledger.counted, this.parts.now());
    const { worktree } = context;
    const nobody = { id: "", session: "", agent: "", owner: { pid: 1, started: "" }, baseBranch: null };
    const claimant: Claimant = { ...nobody, worktree, branch, waitsForMerge };
    const asking = enqueue(blank(claimant, plan, board.now), { plan, ...facts }, 0, board.now);
    const passed = board.counted
      .flatMap((other) => findObstacle(asking, other, "unmerged") ?? [])
      .map(conflictOf);
    const verdict = submit(board, { claimant, revision: 1, plan, mayWait: true }, facts);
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
      claims: claims.map((claim) => `${claim.action} ${claimTarget(claim)}`),
      conflicts: verdict.verdict === "continue" ? [] : verdict.conflicts,
      notices: verdict.verdict === "continue" ? [...passed, ...verdict.notices] : [],
    };
  }

  private async read(key: string, plans: Plan[], context: PlanContext): Promise<PlanFacts | Busy> {
    const { registry, lifecycle } = this.parts;
    const outcome = await this.readings.outcome(key, async () => {
      const [readings] = await Promise.all([
        Promise.all(plans.map((plan) => registry.read(plan, context))),
        lifecycle.review(),
      ]);
      const wish = {
        claims: uniqueClaims(readings.flatMap(({ claims }) => claims)),
        gists: readings.map(({ gist }) => gist),
      };
      return { ...wish, alreadyHas: await this.takenIn(wish, context.worktree) };
    });
    return outcome?.value ?? stillReading(registry, context.worktree);
  }

  /** Of the finished work that these claims collide with, what this worktree has already. */
  private async takenIn(wish: { claims: Claim[]; gists: Gist[] }, worktree: string): Promise<string[]> {
    const ids: string[] = [];
    for (const other of this.parts.ledger.counted.filter(isUnmerged)) {
      const theirs = claimsOf(other);
      if (!findPlanOverlaps(wish, { claims: theirs, gists: other.gists }).some(isHold)) continue;
      const named = claimedFiles(theirs.filter((claim) => collide(wish.claims, [claim])));
      const isContested = (file: string): boolean => named.length === 0 || named.includes(file);
      if (await this.parts.finishedWork.isIn(other, worktree, isContested)) ids.push(other.id);
    }
    return ids;
  }
}

export function stillReading(registry: Registry, worktree: string): Busy {
  const { indexed = 0, total = 0 } = registry.progress(worktree) ?? {};
  const count = total > 0 ? `: ${indexed.toLocaleString("en")} of ${total.toLocaleString("en")} files` : "";
  return { verdict: "busy", reason: `indexing the repository${count}` };
}
