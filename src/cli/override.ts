// What allow, replan, release and stop have in common.
import { TetherError } from "../core/errors.ts";
import { endsIfRefused, type Intent, isHeld, labelOf } from "../intents/intent.ts";
import { viewOf } from "../intents/intent-view.ts";
import { situationOf } from "../intents/moves/overrides.ts";
import { isInThisClone } from "../intents/work-places.ts";
import { refuseIfWrapped } from "../system/nesting.ts";
import { canAsk } from "./consent.ts";
import { choose } from "./names/choices.ts";
import { choiceOf, intentOf, requireMeaning, withSources } from "./names/intents.ts";
import { type OutputOptions, print } from "./views/output.ts";

const OUTCOMES = {
  allow: "may continue",
  replan: "was asked for another plan",
  release: "has no claims now",
};

export type Override = keyof typeof OUTCOMES;

/** The action of an override that is one request to the master. */
export function overrideAction(
  operation: Override,
): (name: string | undefined, options: OutputOptions) => Promise<void> {
  return (name, options) => {
    requireUserAndName(operation, name);
    return withSources(async (sources) => {
      // Any live or unmerged intent can be released, so none of them comes first.
      const applies = operation === "release" ? [] : [isHeld];
      const chosen =
        name === undefined
          ? await onlyHeld(sources.counted, operation)
          : await intentOf(sources, await requireMeaning(sources, name), applies);
      // The user may have taken their time to choose.
      const seen = canAsk() ? situationOf(chosen) : undefined;
      const intent = await sources.master.request(operation, { idPrefix: chosen.id, seen });
      print(options, viewOf(intent), () => [
        describeOverride(operation, labelOf(chosen), endsIfRefused(chosen)),
      ]);
    });
  };
}

export function describeOverride(operation: Override, label: string, replanEndsIt: boolean): string {
  return operation === "replan" && replanEndsIt
    ? `${label} has ended before it began, as only you can give it another plan. Run it again with one.`
    : `${label} ${OUTCOMES[operation]}.`;
}

/** Refuses an override that comes from inside a wrapped command, or whose name is empty, as an unset variable is. */
export function requireUserAndName(command: string, name: string | undefined): void {
  refuseIfWrapped(command);
  if (name === "")
    throw new TetherError(`\`${command}\` needs an id or a branch. Run \`tether status\` to list them.`);
}

/** The clone's only held intent. A teammate's has to be named. */
async function onlyHeld(counted: Intent[], operation: Override): Promise<Intent> {
  const held = counted.filter((intent) => isHeld(intent) && isInThisClone(intent));
  const [first, second] = held;
  if (!first)
    throw new TetherError("no agent of this clone is held. Run `tether status` to see who is working.");
  if (!second) return first;
  const advice = `Give \`tether ${operation}\` the branch or the id of one:`;
  return choose(`${held.length} agents are held.`, held, choiceOf, advice);
}
