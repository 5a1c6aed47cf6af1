import { type Command, InvalidArgumentError } from "commander";
import type { RunRequest } from "../../harness/start.ts";
import { MOST_SUBAGENTS } from "../../harness/subagents/limits.ts";
import { addJsonCommand, collect, collectWords, parseCount } from "../declarations.ts";
import { exitWith, type LaunchOptions, launch, policyOf, termsOf, withLaunchOptions } from "../launch.ts";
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
    .option("--tools <names>", "some of bash, edit, mem and agent (default: bash,edit,mem)", collectWords)
    .option("--skill <name>", "follow skills/NAME/SKILL.md or skills/NAME.md")
    .option("--verify <command>", "a gate, which must exit 0 before it may finish; repeatable", collect)
    .option("--max-steps <count>", "the most steps with no word from you (default: 50)", parseCount)
    .option("--subagents <count>", "let it hand parts of the work to this many subagents", parseSubagents)
    .action(run);
}

async function run(
  words: string[],
  options: LaunchOptions & { tools?: string[]; skill?: string; maxSteps?: number; subagents?: number },
): Promise<never> {
  const { openRunContext, startRun } = await import("../../harness/start.ts");
  const goal = words.join(" ");
  const { model, tools, maxSteps, subagents, land, verify: gates = [] } = options;
  const skill = await skillOf(options);
  const terms = await termsOf(options);
  return inWorktree(options, () =>
    exitWith(async (records) => {
      const request = {
        ...terms,
        goal,
        model,
        tools,
        skill,
        maxSteps,
        subagents,
        gates,
        land,
        policy: policyOf(options),
      };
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

function parseSubagents(text: string): number {
  if (parseCount(text) <= MOST_SUBAGENTS) return Number(text);
  throw new InvalidArgumentError(`Expected at most ${MOST_SUBAGENTS}.`);
}
