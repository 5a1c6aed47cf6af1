import { type Command, Option } from "commander";
import { addJsonCommand } from "../../declarations.ts";
import { withSources } from "../../names/intents.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { jsonOf, readStatus } from "./reading.ts";
import { findScope } from "./scope.ts";
import { describeStatus } from "./view.ts";

interface StatusOptions extends OutputOptions {
  all?: boolean;
  watch?: boolean;
}

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "status [work|path]",
    "show who is working, and who waits for whom",
    "status --watch",
  )
    .option("--all", "include intents that have ended, and the last branches to land")
    .addOption(
      new Option("--watch", "stay live, with keys to allow, replan, see a diff and land").conflicts("json"),
    )
    .action(status);
}

async function status(name: string | undefined, { all = false, ...options }: StatusOptions): Promise<void> {
  if (options.watch) return (await import("./watch/run.ts")).watch(name, all);
  await withSources(async (sources) => {
    const status = await readStatus(sources, await findScope(sources, name), all);
    print(options, jsonOf(status), () => describeStatus(status));
  });
}
