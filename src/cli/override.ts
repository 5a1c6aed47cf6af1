// What allow, replan, release and stop have in common.
import { TetherError } from "../core/errors.ts";
import { shortId } from "../core/text.ts";
import { viewOf } from "../intents/intent-view.ts";
import { refuseIfWrapped } from "../system/nesting.ts";
import { type OutputOptions, print } from "./views/output.ts";
import { withMaster } from "./with-master.ts";

/** The action of an override that is one request to the master. `outcome` follows the intent's id in the output. */
export function overrideAction(
  operation: "allow" | "replan" | "release",
  outcome: string,
): (idPrefix: string, options: OutputOptions) => Promise<void> {
  return (idPrefix, options) => {
    requireUserAndId(operation, idPrefix);
    return withMaster(async (master) => {
      const intent = await master.request(operation, { idPrefix });
      print(options, viewOf(intent), () => [`${shortId(intent.id)} ${outcome}.`]);
    });
  };
}

/** Refuses an override that comes from inside a wrapped command, or whose id is empty. */
export function requireUserAndId(command: string, idPrefix: string): void {
  refuseIfWrapped(command);
  if (idPrefix === "")
    throw new TetherError(`\`${command}\` needs an id. Run \`tether status\` to list them.`);
}
