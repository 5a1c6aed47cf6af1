// The table of all commands. Each is declared and run in one file of commands/, or in one folder if it is large.
import { Command } from "commander";
import { tetherVersion } from "../system/installation.ts";
import { tellUsageError, withExample } from "./declarations.ts";

/**
 * The help and Tab completion load every command's file. So a file imports what is slow to load (a server, a parser,
 * the shim, the harness's loop) inside its action.
 */
interface CommandFile {
  declare(program: Command): void;
}

/** The help's headings, in order, with the name and the file of each command under them. */
const GROUPS: Record<string, Record<string, () => Promise<CommandFile>>> = {
  "A normal day:": {
    wrap: () => import("./commands/wrap.ts"),
    status: () => import("./commands/status/index.ts"),
    allow: () => import("./commands/allow.ts"),
    diff: () => import("./commands/diff/index.ts"),
    land: () => import("./commands/land/index.ts"),
  },
  "Other ways to end a hold:": {
    replan: () => import("./commands/replan.ts"),
    release: () => import("./commands/release.ts"),
    stop: () => import("./commands/stop.ts"),
  },
  "Worktrees:": {
    sync: () => import("./commands/sync/index.ts"),
    worktree: () => import("./commands/worktree/index.ts"),
  },
  "Get work back:": {
    undo: () => import("./commands/undo/index.ts"),
    snapshots: () => import("./commands/snapshots.ts"),
  },
  "Look closer:": {
    check: () => import("./commands/check.ts"),
    log: () => import("./commands/log.ts"),
    concepts: () => import("./commands/concepts.ts"),
    dashboard: () => import("./commands/dashboard.ts"),
    mcp: () => import("./commands/mcp.ts"),
  },
  "tether's own agent, and the record of sessions:": {
    run: () => import("./commands/run.ts"),
    pipeline: () => import("./commands/pipeline.ts"),
    send: () => import("./commands/send.ts"),
    wait: () => import("./commands/wait.ts"),
    read: () => import("./commands/read/index.ts"),
    replay: () => import("./commands/replay/index.ts"),
    retro: () => import("./commands/retro.ts"),
    list: () => import("./commands/list.ts"),
    stats: () => import("./commands/stats.ts"),
    "run-detached": () => import("./commands/run-detached.ts"),
  },
  "Memory:": {
    thread: () => import("./commands/thread/index.ts"),
    mem: () => import("./commands/mem/index.ts"),
    context: () => import("./commands/context.ts"),
    feedback: () => import("./commands/feedback.ts"),
    jobs: () => import("./commands/jobs.ts"),
    worker: () => import("./commands/worker.ts"),
  },
  "Teams:": {
    init: () => import("./commands/init.ts"),
    team: () => import("./commands/team.ts"),
  },
  "Setup:": {
    doctor: () => import("./commands/doctor/index.ts"),
    trust: () => import("./commands/trust.ts"),
    master: () => import("./commands/master.ts"),
    "shell-init": () => import("./commands/shell-init.ts"),
    "shell-init-guard": () => import("./commands/shell-init-guard.ts"),
    completion: () => import("./commands/completion.ts"),
  },
};

/** The program with only the command that `firstWord` names. If it names none, the program with every command. */
export async function createProgram(firstWord = ""): Promise<Command> {
  const program = new Command("tether")
    .description("Keeps coding agents that share a repository from changing the same thing at the same time.")
    .version(tetherVersion())
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the usage.")
    .configureOutput({ outputError: tellUsageError });

  const isCommand = Object.values(GROUPS).some((commands) => Object.hasOwn(commands, firstWord));
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const [name, load] of Object.entries(commands))
      if (!isCommand || name === firstWord) (await load()).declare(program);
  }
  // Commands are listed by name alone, or half of the lines would wrap. Set last, so that no subcommand inherits it.
  program.configureHelp({ subcommandTerm: (command) => command.name() });
  program.addHelpText("after", "\nName a piece of work by its branch, or by the start of any of its ids.");
  return withExample(program, "wrap -w login claude").helpCommand(
    "help [command]",
    "show a command's options, and an example",
  );
}
