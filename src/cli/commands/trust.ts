import type { Command } from "commander";
import { refuseIfWrapped } from "../../system/nesting.ts";
import { repositorySettingsPath } from "../../system/settings/settings.ts";
import { readSettingsFile } from "../../system/settings/settings-file.ts";
import { type CommandList, trust } from "../../system/settings/trust.ts";
import { findWorkspace } from "../../system/workspace.ts";
import { addCommand } from "../declarations.ts";
import { printLines } from "../views/output.ts";

const HEADINGS: [CommandList, string][] = [
  ["safe_commands", "Until this list changes, agents may run these with no plan:"],
  ["safe_tools", "Until this list changes, agents may call these tools with no plan:"],
  ["verify", "Until this list changes, these gates run when an agent finishes:"],
  ["worktree_setup", "Until this list changes, these run in each new worktree:"],
];

export function declare(program: Command): void {
  addCommand(
    program,
    "trust",
    "let the commands in this repository's tether.yaml take effect",
    "trust",
  ).action(trustCommand);
}

async function trustCommand(): Promise<void> {
  refuseIfWrapped("trust");
  const workspace = await findWorkspace();
  const path = repositorySettingsPath(workspace);
  const file = await readSettingsFile(path);
  const lists = HEADINGS.filter(([list]) => file[list]?.length);
  if (lists.length === 0) return printLines([`There are no commands to trust in ${path}.`]);

  for (const [list, heading] of lists) {
    const commands = file[list] ?? [];
    trust(workspace, list, commands);
    printLines([heading, ...commands.flatMap(indented)]);
  }
}

function indented(command: string): string[] {
  return command.split("\n").map((line, index) => `${index === 0 ? "  " : "    "}${line}`);
}
