import { TetherError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import { refuseIfWrapped } from "../../system/nesting.ts";
import { terminate } from "../../system/processes.ts";
import { viewOf } from "../intent-view.ts";
import { type OutputOptions, print } from "../output.ts";
import { withMaster } from "../with-master.ts";

const TIME_TO_END_MS = 5000;

const OUTCOMES = {
  allow: "may continue",
  replan: "was asked for another plan",
  release: "has no claims now",
  stop: "was stopped",
};

export async function override(
  action: keyof typeof OUTCOMES,
  idPrefix: string,
  options: OutputOptions,
): Promise<void> {
  refuseIfWrapped(action);
  if (idPrefix === "")
    throw new TetherError(`\`${action}\` needs an id. Run \`tether status\` to list them.`);

  await withMaster(async (master) => {
    let intent = await master.request(action, { idPrefix });
    if (action === "stop") {
      await terminate(intent.owner, TIME_TO_END_MS);
      [intent = intent] = await master.request("status", { idPrefix: intent.id, all: true });
    }
    print(options, viewOf(intent), () => [`${shortId(intent.id)} ${OUTCOMES[action]}.`]);
  });
}
