// The commands of tether's own agent, and of the record that every session leaves.
import { type Command, InvalidArgumentError, Option } from "commander";
import { SANDBOX_MODES } from "../system/sandbox/policy.ts";
import { collect, listing, parseCount } from "./declarations.ts";

export function addSessionCommands(program: Command): void {
  const load = (): Promise<typeof import("./launch.ts")> => import("./launch.ts");

  launching(
    listing(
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
    .action(async (goal, options) => (await load()).run(goal.join(" "), options));

  launching(
    listing(
      program,
      "pipeline [file] [goal...]",
      "run the stages in a YAML file, one after another",
      'pipeline report.yaml "How errors are handled"',
    ),
  )
    .addOption(
      new Option("--resume <id>", "go on from the stage that failed, under the file as it is now").conflicts([
        "sandbox",
        "network",
      ]),
    )
    .action(async (file, goal, options) => (await load()).pipeline(file, goal.join(" "), options));

  listing(
    program,
    "send <id> [text...]",
    "answer, correct or resume a session",
    'send 1a2b "Use the second option"',
  )
    .option("--headless", "detach, and print only the session's id")
    .option("--model <model>", "go on with another model")
    .option(
      "--verify <command>",
      "go on with these gates, in place of those from --verify; repeatable",
      collect,
    )
    .action(async (id, text, options) => (await load()).send(id, text.join(" "), options));

  listing(program, "wait <id>", "wait until a session asks a question or ends", "wait 1a2b --timeout 600")
    .option("--timeout <seconds>", "exit 6 if it is still running by then", parseSeconds)
    .action(async (id, options) => (await load()).wait(id, options));

  listing(program, "read <id>", "show a session's steps", "read 1a2b --thinking")
    .option("--thinking", "include the model's reasoning")
    .option("--full", "show every line of each input and output")
    .action(async (id, options) => (await import("./commands/read.ts")).read(id, options));

  listing(program, "retro <id>", "propose rules from a finished session's friction", "retro 1a2b --apply")
    .option("--apply", "add the rules that were shown to its skill, or to project memory")
    .option("--model <model>", "the model to ask (default: $TETHER_MODEL, or the session's)")
    .action(async (id, options) => (await import("./commands/retro.ts")).retro(id, options));

  listing(program, "list", "list sessions, the newest first", "list --limit 5")
    .option("-n, --limit <count>", "show at most this many (default: 20, or all with --json)", parseCount)
    .action(async (options) => (await import("./commands/list.ts")).list(options));

  listing(
    program,
    "stats",
    "sum up runs by model, their friction, and holds",
    "stats --skill reviewer --limit 50",
  )
    .option("--model <model>", "only runs on this model, named as `tether list` shows it")
    .option("--skill <name>", "only runs with this skill")
    .option("-n, --limit <count>", "only this many runs, the most recent", parseCount)
    .action(async (options) => (await import("./commands/stats.ts")).stats(options));

  program
    .command("run-detached", { hidden: true })
    .action(async () => (await import("./commands/run-detached.ts")).driveDetached());
}

function launching(command: Command): Command {
  return command
    .option("--model <model>", "ollama/NAME, openai/NAME or anthropic/NAME (default: $TETHER_MODEL)")
    .addOption(
      new Option("--sandbox <mode>", "what it may write (default: workspace-write)").choices(SANDBOX_MODES),
    )
    .option("--no-network", "cut its commands and gates off from the network")
    .option("--headless", "detach, and print only the session's id");
}

function parseNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

function parseSeconds(text: string): number {
  if (/^\d{1,9}(?:\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a number of seconds.");
}
