import { Argument, type Command } from "commander";
import { answerFor } from "../completion/answer.ts";
import { ANSWER_COMMAND, SCRIPTS } from "../completion/scripts.ts";
import { addCommand } from "../declarations.ts";
import { printLines } from "../views/output.ts";

export function declare(program: Command): void {
  addCommand(program, "completion", "print the script that makes Tab complete tether", "completion bash")
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPTS)))
    .addHelpText(
      "after",
      `
To load it in every shell, add the line to the file:
  ~/.bashrc                    eval "$(tether completion bash)"
  ~/.zshrc, after compinit     eval "$(tether completion zsh)"
  ~/.config/fish/config.fish   tether completion fish | source`,
    )
    .action((shell: keyof typeof SCRIPTS) => printLines(SCRIPTS[shell].split("\n")));

  // This name is not in the table of program.ts, so the program has every command when it runs.
  program.command(`${ANSWER_COMMAND} [words...]`, { hidden: true }).action(async (words) => {
    const { namesHere } = await import("../completion/names.ts");
    printLines(await answerFor(program, words, namesHere(words.at(-1) ?? "")));
  });
}
