import type { Command } from "commander";
import type { RunRequest } from "../../harness/start.ts";
import { addJsonCommand, collect, parseCount } from "../declarations.ts";
import { exitWith, type LaunchOptions, launch, policyOf, withLaunchOptions } from "../launch.ts";
import { inWorktree } from "../worktree-option.ts";

export function declare(program: Command): void {
  withLaunchOptions(
    addJsonCommand(
      program,
      "run <goal...>",
      "have tether's own agent work on a goal",
      'run --model ollama/qwen3.5:9b --verify "npm test" "Fix the failing test"',
    ),
  )
    .option("--tools <names>", "some of bash, edit, mem and agent (default: bash,edit,mem)", parseNames)
    .option("--skill <name>", "follow skills/NAME/SKILL.md or skills/NAME.md")
    .option("--verify <command>", "a gate, which must exit 0 before it may finish; repeatable", collect)
    .option("--max-steps <count>", "the most steps with no word from you (default: 50)", parseCount)
    .action(run);
}

async function run(
  words: string[],
  options: LaunchOptions & { tools?: string[]; skill?: string; maxSteps?: number },
): Promise<never> {
  const { openRunContext, startRun } = await import("../../harness/start.ts");
  const goal = words.join(" ");
  const { model, tools, maxSteps, land, verify: gates = [] } = options;
  const skill = await skillOf(options);
  return inWorktree(options, () =>
    exitWith(async (records) => {
      const request = { goal, model, tools, skill, maxSteps, gates, land, policy: policyOf(options) };
      return launch(await startRun(await openRunContext(records, process.cwd()), request), options);
    }),
  );
}

/** With `-w`, a skill is looked for where the user is, since one that is not committed is in no other worktree. */
async function skillOf({
  skill,
  worktree,
}: LaunchOptions & { skill?: string }): Promise<RunRequest["skill"]> {
  if (skill === undefined || worktree === undefined) return skill;
  return (await import("../../harness/skills/skill.ts")).Skill.load(skill);
}

function parseNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}
