// What a session's plans say about another clone. Their paths are from the session's folder, and their prose is
// about its own repository, so neither can be read there as it stands.
import { resolve } from "node:path";
import { unique } from "../../../core/text.ts";
import type { Plan } from "../../../intents/plan.ts";
import { pathWithin, realDestination } from "../../../system/paths.ts";
import type { PlanList } from "../plans.ts";

/** A session's plans, and what is needed to read them. */
export interface StatedPlans {
  plans: PlanList;
  cwd: string;
  /** The session's own worktree. */
  home: string;
  editsAreSeen: boolean;
}

/** The plan to submit in `worktree`. It claims only the files that the plans name there. */
export function planIn(worktree: string, stated: StatedPlans): Plan {
  const { plans, cwd, home } = stated;
  const liesAroundHome = pathWithin(worktree, home) !== undefined;
  const translate = (target: string): string[] => {
    const [path = "", ...symbol] = target.split("#");
    const [inside] = [cwd, home]
      .map((base) => realDestination(resolve(base, path)))
      .filter((file) => !(liesAroundHome && pathWithin(home, file)))
      .flatMap((file) => pathWithin(worktree, file) ?? []);
    return path && inside ? [[inside, ...symbol].join("#")] : [];
  };
  return {
    summary: plans[0].summary,
    steps: [],
    changes: unique(changedTargets(stated).flatMap(translate)),
    removes: unique(plans.flatMap(({ removes = [] }) => removes).flatMap(translate)),
  };
}

/** The real paths that a plain command's plan names. Nothing else shows where it will write. */
export function pathsPlanned(stated: StatedPlans): string[] {
  const targets = [...changedTargets(stated), ...stated.plans.flatMap(({ removes = [] }) => removes)];
  return targets.map((target) => realDestination(resolve(stated.cwd, target.replace(/#.*/, ""))));
}

function changedTargets({ plans, editsAreSeen }: StatedPlans): string[] {
  const listed = plans.flatMap(({ changes = [] }) => changes);
  if (editsAreSeen) return listed;
  const words = plans.flatMap(({ summary, steps }) => [summary, ...steps].join(" ").split(/[\s"'`(),;]+/));
  return [
    ...listed,
    ...words.filter((word) => word.includes("/")).map((word) => word.replace(/(?<=\w)[.:]$/, "")),
  ];
}
