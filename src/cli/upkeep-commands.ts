import { type Command, Option } from "commander";
import { describe, listing } from "./declarations.ts";

export function addUpkeepCommands(program: Command): void {
  listing(
    program,
    "doctor",
    "check the install, this repository's state and the agents' guards",
    "doctor",
  ).action(async (options) => (await import("./commands/doctor/workspace-checks.ts")).doctor(options));

  describe(program, "trust", "let the commands in this repository's tether.yaml take effect", "trust").action(
    async () => (await import("./commands/trust.ts")).trustCommand(),
  );

  addMasterCommands(program);
}

function addMasterCommands(program: Command): void {
  const master = describe(
    program,
    "master",
    "manage this clone's master, which otherwise starts by itself",
    "master status",
  );
  const load = (): Promise<typeof import("./commands/master.ts")> => import("./commands/master.ts");
  listing(master, "start", "start it in the background, if it is not running", "master start").action(
    async (options) => (await load()).start(options),
  );
  listing(master, "status", "say whether it is running; exits 69 if not", "master status --json").action(
    async (options) => (await load()).status(options),
  );
  describe(master, "stop", "stop it, and the worker; no intent or job is lost", "master stop").action(
    async () => (await load()).stop(),
  );
  describe(master, "run", "run it in the foreground", "master run")
    .addOption(new Option("--on-demand <state-folder>").hideHelp())
    .action(async (options) => (await import("./commands/master-run.ts")).runInForeground(options));
}
