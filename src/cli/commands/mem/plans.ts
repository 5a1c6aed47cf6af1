// The part of `mem forget` that needs a master: blanking plans in their intents and in the log.
import { ExitCode, TetherError } from "../../../core/errors.ts";
import { shortId } from "../../../core/text.ts";
import type { ForgottenPlan } from "../../../intents/forgotten-plan.ts";
import type { StoredPlan } from "../../../memory/sqlite/plan-store.ts";
import { noTeam } from "../../../protocol/client.ts";
import { withMaster } from "../../with-master.ts";

export interface PlansOutcome {
  forgotten: ForgottenPlan[];
  /** The intents whose plans could not be forgotten, and why the first could not. */
  kept: string[];
  failure?: TetherError;
}

/** Forgets the plans of the intent that the user names, on this machine or else on the team. */
export async function forgetNamedPlan(idPrefix: string): Promise<PlansOutcome> {
  const forgotten = (await ask(idPrefix, { isOnTeam: false })) ?? (await ask(idPrefix, { isOnTeam: true }));
  if (forgotten) return { forgotten: [forgotten], kept: [] };
  throw new TetherError(
    `no intent's id starts with "${idPrefix}". Run \`tether status --all\` to list them.`,
  );
}

/** Forgets as many of these plans as it can. What they belonged to is gone already, so a failure is a value. */
export async function forgetPlans(plans: StoredPlan[]): Promise<PlansOutcome> {
  const outcome: PlansOutcome = { forgotten: [], kept: [] };
  for (const plan of plans) {
    try {
      // An outage would make each of the rest wait as long.
      if (plan.isOnTeam && outcome.failure?.exitCode === ExitCode.masterUnreachable) throw outcome.failure;
      const forgotten = await ask(plan.intent, plan);
      if (!forgotten) throw onAnotherTeam(plan.intent);
      outcome.forgotten.push(forgotten);
    } catch (error) {
      if (!(error instanceof TetherError)) throw error;
      outcome.kept.push(plan.intent);
      outcome.failure ??= error;
    }
  }
  return outcome;
}

function ask(idPrefix: string, { isOnTeam }: Pick<StoredPlan, "isOnTeam">): Promise<ForgottenPlan | null> {
  return withMaster((master) => master.request("forget", { idPrefix }), isOnTeam ? undefined : noTeam);
}

function onAnotherTeam(intent: string): TetherError {
  return new TetherError(
    `the plan ${shortId(intent)} was sent to a team that this terminal has not joined. Forget it with the address, token and repository id that its session had.`,
    ExitCode.masterUnreachable,
  );
}
