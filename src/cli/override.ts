import { TetherError } from "../core/errors.ts";
import { shortId } from "../core/text.ts";
import { viewOf } from "../intents/intent-view.ts";
import { refuseIfWrapped } from "../system/nesting.ts";
import { type OutputOptions, print } from "./views/output.ts";
import { withMaster } from "./with-master.ts";

const OUTCOMES = {
  allow: "may continue",
  replan: "was asked for another plan",
  release: "has no claims now",
};

export async function override(
  action: keyof typeof OUTCOMES | "stop",
  idPrefix: string,
  options: OutputOptions,
): Promise<void> {
  refuseIfWrapped(action);
  if (idPrefix === "")
    throw new TetherError(`\`${action}\` needs an id. Run \`tether status\` to list them.`);

  await withMaster(async (master) => {
    if (action === "stop") return (await import("./commands/stop.ts")).stopWork(master, idPrefix, options);
    const intent = await master.request(action, { idPrefix });
    print(options, viewOf(intent), () => [`${shortId(intent.id)} ${OUTCOMES[action]}.`]);
  });
}
