// What allow, replan, release and stop have in common.
import { TetherError } from "../core/errors.ts";
import { shortId } from "../core/text.ts";
import { type Intent, isHeld } from "../intents/intent.ts";
import { viewOf } from "../intents/intent-view.ts";
import { isInThisClone } from "../intents/work-places.ts";
import { refuseIfWrapped } from "../system/nesting.ts";
import { askToChoose } from "./names/choices.ts";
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
      const { id } =
        name === undefined
          ? onlyHeld(sources.counted, operation)
          : await intentOf(sources, await requireMeaning(sources, name), applies);
      const intent = await sources.master.request(operation, { idPrefix: id });
      print(options, viewOf(intent), () => [describeOverride(operation, intent)]);
    });
  };
}

export function describeOverride(operation: Override, { id, branch }: Intent): string {
  return `${shortId(id)}${branch ? ` on ${branch}` : ""} ${OUTCOMES[operation]}.`;
}

/** Refuses an override that comes from inside a wrapped command, or whose name is empty, as an unset variable is. */
export function requireUserAndName(command: string, name: string | undefined): void {
  refuseIfWrapped(command);
  if (name === "")
    throw new TetherError(`\`${command}\` needs an id or a branch. Run \`tether status\` to list them.`);
}

/** The clone's only held intent. A teammate's has to be named. */
function onlyHeld(counted: Intent[], operation: Override): Intent {
  const held = counted.filter((intent) => isHeld(intent) && isInThisClone(intent));
  const [first, second] = held;
  if (!first)
    throw new TetherError("no agent of this clone is held. Run `tether status` to see who is working.");
  if (!second) return first;
  throw askToChoose(
    `${held.length} agents are held. Give \`tether ${operation}\` the branch or the id of one:`,
    held.map(choiceOf),
  );
}
