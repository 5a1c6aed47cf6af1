import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { TetherError } from "../../core/errors.ts";
import { addJsonCommand } from "../declarations.ts";
import { exitWith, type LaunchOptions, launch, policyOf, termsOf, withLaunchOptions } from "../launch.ts";
import { sessionNamed } from "../names/recorded.ts";
import { inWorktree } from "../worktree-option.ts";

export function declare(program: Command): void {
  withLaunchOptions(
    addJsonCommand(
      program,
      "pipeline [file] [goal...]",
      "run the stages in a YAML file, one after another",
      'pipeline report.yaml "How errors are handled"',
    ),
  )
    .addOption(
      new Option(
        "--resume <work>",
        "go on from the stage that failed, under the file as it is now",
      ).conflicts(["sandbox", "network", "webAllow", "worktree"]),
    )
    .action(pipeline);
}

async function pipeline(
  file: string | undefined,
  words: string[],
  options: LaunchOptions & { resume?: string },
): Promise<never> {
  const { resumePipeline, startPipeline } = await import("../../harness/pipeline/start.ts");
  const { openRunContext } = await import("../../harness/start.ts");
  const goal = words.join(" ");
  const { resume, model, land } = options;
  const source = file === undefined ? undefined : resolve(file);
  const terms = await termsOf(options);
  return inWorktree(options, () =>
    exitWith(async (records) => {
      if (resume !== undefined && goal)
        throw new TetherError("a resumed pipeline keeps its goal. Leave the new one out.");
      if (resume !== undefined) {
        const { id } = await sessionNamed(records, resume, "send");
        return launch(await resumePipeline(records, id, { ...terms, source, model, land }), options);
      }
      if (source === undefined)
        throw new TetherError("give a file and a goal: tether pipeline FILE GOAL, or --resume ID.");
      const site = await openRunContext(records, process.cwd());
      return launch(
        await startPipeline(site, { ...terms, source, goal, model, land, policy: policyOf(options) }),
        options,
      );
    }),
  );
}
