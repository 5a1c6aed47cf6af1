// Lists a worktree's concepts, and says who claims them.
import { claimsOf, type Intent } from "../../intents/intent.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { OperationParams, OperationResult } from "../../protocol/operations.ts";
import { SlowJobs } from "../../protocol/slow-jobs.ts";
import { conceptClaimTest } from "../../registry/concept-claims.ts";
import { filterConcepts } from "../../registry/concept-filter.ts";
import type { Concept, PlanContext, Registry } from "../../registry/registry.ts";
import { stillReading } from "./plan-verdicts.ts";
import { plannedConcepts } from "./planned-concepts.ts";

/** A listing looks over the whole worktree, so a live view reuses one for this long. Its claims are always new. */
const LISTING_KEPT_MS = 10_000;

export class ConceptListings {
  private readonly registry: Registry;
  private readonly ledger: Ledger;
  private readonly jobs = new SlowJobs<Concept[]>();
  private readonly kept = new Map<string, Concept[]>();

  constructor(registry: Registry, ledger: Ledger) {
    this.registry = registry;
    this.ledger = ledger;
  }

  async all(context: PlanContext): Promise<OperationResult<"concepts">> {
    const listed = await this.list(context);
    if (!listed) return stillReading(this.registry, context.worktree);
    return [...listed, ...plannedConcepts((await this.countedIntents()) ?? [], listed)];
  }

  async withClaimants({
    context,
    text,
    limit,
  }: OperationParams<"conceptClaims">): Promise<OperationResult<"conceptClaims">> {
    const listed = await this.listRecently(context);
    if (!listed) return stillReading(this.registry, context.worktree);
    const counted = await this.countedIntents();
    const claimed = (counted ?? []).map((intent) => ({ id: intent.id, claims: claimsOf(intent) }));
    const declared = listed.filter(({ kind }) => kind === "declared");
    const found = filterConcepts([...listed, ...plannedConcepts(counted ?? [], listed)], text);
    const concepts = found.slice(0, limit).map(({ concept, matches }) => {
      const isClaimedBy = conceptClaimTest(concept, declared);
      const claimants = claimed.filter(({ claims }) => isClaimedBy(claims)).map(({ id }) => id);
      return { name: concept.name, kind: concept.kind, files: concept.files, matches, claimants };
    });
    const named = new Set(concepts.flatMap(({ claimants }) => claimants));
    return { concepts, intents: counted?.filter(({ id }) => named.has(id)) ?? null };
  }

  /** Nothing while the worktree is still being read. */
  private async list(context: PlanContext): Promise<Concept[] | undefined> {
    return (await this.jobs.outcome(JSON.stringify(context), () => this.registry.concepts(context)))?.value;
  }

  private async listRecently(context: PlanContext): Promise<Concept[] | undefined> {
    const key = JSON.stringify(context);
    const listed = this.kept.get(key) ?? (await this.list(context));
    if (listed && !this.kept.has(key)) {
      this.kept.set(key, listed);
      setTimeout(() => this.kept.delete(key), LISTING_KEPT_MS).unref();
    }
    return listed;
  }

  /** Nothing while a team master is away, when the repository's own concepts are still worth listing. */
  private countedIntents(): Promise<Intent[] | undefined> {
    return this.ledger.intents({ countedOnly: true }).catch(() => undefined);
  }
}
