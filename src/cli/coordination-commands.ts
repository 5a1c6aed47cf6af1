import { type Command, Option } from "commander";
import { PROFILE_NAMES } from "../profiles/classify.ts";
import { SANDBOX_MODES } from "../system/sandbox/policy.ts";
import { collect, describe, listing, parseCount } from "./declarations.ts";

export function addFirstCommands(program: Command): void {
  const profile = new Option("--profile <name>", "treat the command as this agent, or as none");
  // Only for the help and completions: `classify` has its own words for a wrong one.
  profile.argChoices = [...PROFILE_NAMES];

  withPlanOptions(
    describe(program, "wrap", "run a command, coordinated if it is an agent or has a plan", "wrap claude"),
  )
    .argument("<command>")
    .argument("[args...]")
    .passThroughOptions()
    .addOption(
      new Option("--on-conflict <action>", "what to do on a collision (default: wait)").choices([
        "wait",
        "replan",
        "fail",
      ]),
    )
    .option("--verify <command>", "a gate: it must exit 0 before the work is done (repeatable)", collect)
    .addOption(
      new Option("--sandbox <mode>", "confine the gates (default: your own environment)").choices(
        SANDBOX_MODES,
      ),
    )
    .option("--no-network", "give the gates no network")
    .addOption(profile)
    .action(async (file, args, options) =>
      (await import("./commands/wrap.ts")).wrapCommand({ file, args }, options),
    );

  listing(program, "status [id]", "show who is working, and who waits for whom", "status --all")
    .option("--all", "include intents that have ended")
    .action(async (id, options) => (await import("./commands/status.ts")).status(id, options));
}

export function addOverrideCommands(program: Command): void {
  const overrides = {
    allow: "let a held intent continue despite the collision",
    replan: "have a held agent plan around the collision",
    release: "drop an intent's claims or unmerged work, or cancel its wait",
    stop: "end an intent's command or a session, which frees its claims",
  };
  for (const [name, summary] of Object.entries(overrides) as [keyof typeof overrides, string][]) {
    listing(program, `${name} <id>`, summary, `${name} 1a2b`).action(async (id, options) =>
      (await import("./override.ts")).override(name, id, options),
    );
  }
}

export function addVerdictCommands(program: Command): void {
  withPlanOptions(
    listing(
      program,
      "check",
      "show the verdict that a plan would get, without submitting it",
      'check --plan "Rewrite src/auth.ts#signIn"',
    ),
  )
    .addOption(
      new Option(
        "--profile <name>",
        "whose plan it is; generic, a plain command, claims files whole",
      ).choices(PROFILE_NAMES),
    )
    .action(async (options) => (await import("./commands/check.ts")).check(options));

  listing(program, "log [id]", "show submissions, verdicts, overrides and releases", "log --limit 20")
    .option("-n, --limit <count>", "show only the last entries (default: 50, or all with --json)", parseCount)
    .option("--verify", "check the log's hash chain, and that it gives every intent's state")
    .action(async (id, options) => (await import("./commands/log.ts")).log(id, options));
}

function withPlanOptions(command: Command): Command {
  return command
    .addOption(new Option("--plan <text>", "your own plan, in a sentence").conflicts("planFile"))
    .option("--plan-file <file>", 'your own plan, as JSON with "summary" and "steps"');
}
