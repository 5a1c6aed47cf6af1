import { TetherError } from "../../../core/errors.ts";
import { shortId } from "../../../core/text.ts";
import { requireGateCommands } from "../../../gates/commands.ts";
import { unverifiedWork } from "../../../memory/threads/steps.ts";
import { verifyThread } from "../../../memory/threads/verify.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { stopSignal } from "../../stop-signal.ts";
import { print } from "../../views/output.ts";
import { threadView } from "../../views/thread-json.ts";
import { describeUpdate } from "../../views/thread-lines.ts";
import { type UpdateOptions, withThreads } from "./update.ts";

export function verifyCommand(
  id: string,
  steps: string[],
  options: UpdateOptions & { all?: boolean; run?: string },
): Promise<void> {
  refuseIfWrapped("thread verify");
  if (steps.length > 0 === Boolean(options.all)) {
    throw new TetherError("say what is done: give the numbers of steps, or --all, and not both.");
  }
  const which = options.all ? "all" : steps.map(parseStep);
  const [command] = requireGateCommands(options.run === undefined ? [] : [options.run]);
  return withThreads(async (store, workspace) => {
    const check = command === undefined ? undefined : { command, signal: stopSignal() };
    const thread = await verifyThread(store, workspace, { id, which, check, ifVersion: options.ifVersion });
    const left = unverifiedWork(thread);
    print(options, threadView(thread), () => [
      ...describeUpdate(thread, which === "all" ? "is verified" : `has verified step ${which.join(", ")}`),
      ...(left.length > 0
        ? ["Still unverified:", ...left.map((line) => `  ${line}`)]
        : [`Run \`tether thread complete ${shortId(thread.id)}\` to close it.`]),
    ]);
  });
}

function parseStep(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new TetherError(`"${text}" is not the number of a step. \`tether thread show\` has them.`);
}
