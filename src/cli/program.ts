// Every command, in the order of the help. Each action loads its own code, so that none pays for another's.
import { Command } from "commander";
import { tetherVersion } from "../system/installation.ts";
import { addCompletionCommands } from "./completion-commands.ts";
import { addConceptCommands } from "./concept-commands.ts";
import { addContextCommand } from "./context-command.ts";
import { addFirstCommands, addOverrideCommands, addVerdictCommands } from "./coordination-commands.ts";
import { addDashboardCommand } from "./dashboard-command.ts";
import { tellMistake, withExample } from "./declarations.ts";
import { addFeedbackCommand } from "./feedback-commands.ts";
import { addInitCommand } from "./init-command.ts";
import { addJobCommands } from "./job-commands.ts";
import { addMemCommands } from "./mem-commands.ts";
import { addSessionCommands } from "./session-commands.ts";
import { addTeamCommands } from "./team-commands.ts";
import { addThreadCommands } from "./thread-commands.ts";
import { addUpkeepCommands } from "./upkeep-commands.ts";

const GROUPS = {
  "Start here:": [addFirstCommands],
  "Override a hold:": [addOverrideCommands],
  "Look closer:": [addVerdictCommands, addConceptCommands, addDashboardCommand],
  "tether's own agent, and the record of sessions:": [addSessionCommands],
  "Memory:": [addThreadCommands, addMemCommands, addContextCommand, addFeedbackCommand, addJobCommands],
  "Teams:": [addInitCommand, addTeamCommands],
  "Setup:": [addUpkeepCommands, addCompletionCommands],
};

export function createProgram(): Command {
  const program = new Command("tether")
    .description("Keeps coding agents that share a repository from changing the same thing at the same time.")
    .version(tetherVersion())
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the usage.")
    .configureOutput({ outputError: tellMistake });

  for (const [heading, declarations] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const addTo of declarations) addTo(program);
  }
  // Last, so that no subcommand inherits it. With their arguments, half of the lines would wrap.
  program.configureHelp({ subcommandTerm: (command) => command.name() });
  return withExample(program, "wrap claude").helpCommand(
    "help [command]",
    "show a command's options, and an example",
  );
}
