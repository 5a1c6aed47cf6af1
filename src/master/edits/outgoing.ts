// Prepares plans and edits for a team master, which must not see this clone's code and cannot read its files.

import { redactJson } from "../../core/redaction.ts";
import type { Edit } from "../../intents/change.ts";
import { UNMEASURED } from "../../intents/extent.ts";
import type { Plan } from "../../intents/plan.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import type { Registry } from "../../registry/registry.ts";
import { withoutCode } from "../../team/link/outgoing-plan.ts";
import { measureExtent } from "./extents.ts";
import { withFootprint } from "./footprints.ts";

/** The most files to measure, as each takes several git calls. The rest are compared by their symbols. */
const MOST_MEASURED = 30;

export function planForTeam(plan: Plan): Plan {
  return redactJson(withoutCode(plan));
}

export async function admissionForTeam(
  params: OperationParams<"admit">,
  registry: Registry,
): Promise<OperationParams<"admit">> {
  const { plan, alongside, change, claimant, context } = params;
  const edits: Edit[] = [];
  for (const edit of await withExtents(change?.edits ?? [], claimant.baseBranch)) {
    edits.push({ ...edit, claims: (await withFootprint(edit, "whole file", registry, context)).claims });
  }
  return {
    ...params,
    plan: planForTeam(plan),
    alongside: alongside.map(planForTeam),
    change: change && { ...change, edits },
  };
}

export async function withExtents<E extends Edit>(edits: E[], baseBranch: string | null): Promise<E[]> {
  const measured: E[] = [];
  for (const edit of edits) {
    const extent = measured.length < MOST_MEASURED ? await measureExtent(edit, baseBranch) : UNMEASURED;
    measured.push({ ...edit, extent });
  }
  return measured;
}
