import { Argument, type Command } from "commander";
import { PROFILES } from "../../profiles/agents.ts";
import { writeFully } from "../../system/stdio.ts";
import { addCommand } from "../declarations.ts";
import { SHELLS, type Shell, scriptFor } from "../shell-init/scripts.ts";

export function declare(program: Command): void {
  addCommand(program, "shell-init", "print the lines that wrap every agent that you start", "shell-init bash")
    .addArgument(new Argument("<shell>", "your shell").choices(SHELLS))
    .addHelpText(
      "after",
      `
To load them in every shell, add the line at the end of the file:
  ~/.bashrc                    eval "$(tether shell-init bash)"
  ~/.zshrc                     eval "$(tether shell-init zsh)"
  ~/.config/fish/config.fish   tether shell-init fish | source

A plain \`claude\` is then \`tether wrap claude\`, and \`command claude\` runs it unwrapped.`,
    )
    .action((shell: Shell) => {
      const names = PROFILES.flatMap(({ commands }) => commands);
      writeFully(1, scriptFor(shell, names));
    });
}
