import { basename, resolve } from "node:path";
import type { Command } from "../../system/executable.ts";

/** The variables and folder that an agent would start with, after any `env` in front of it. */
export class LaunchEnvironment {
  readonly env: NodeJS.ProcessEnv = { ...process.env };
  cwd: string = process.cwd();
  /** An option of `env` that drops or hides variables wholesale. */
  opaqueOption: string | undefined;
  private readonly launcher: Command;
  /** By position in the launcher's arguments: the variable that the word sets or unsets. */
  private readonly mentions = new Map<number, string>();

  constructor(launcher: Command) {
    this.launcher = launcher;
    const { file, args } = launcher;
    let inEnv = basename(file) === "env";
    for (let index = 0; index < args.length; index++) {
      const word = args[index] ?? "";
      if (inEnv && /^(?:-|\w+=)/.test(word)) index = this.read(index);
      else inEnv = basename(word) === "env";
    }
  }

  /** The launcher, less the words that would override these variables. */
  launcherKeeping(names: string[]): Command {
    const { file, args } = this.launcher;
    return { file, args: args.filter((_, index) => !names.includes(this.mentions.get(index) ?? "")) };
  }

  /** Reads one assignment or option of `env`. Returns the index of the last word that it used. */
  private read(index: number): number {
    const { args } = this.launcher;
    const word = args[index] ?? "";
    const [, assigned, value] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (assigned) {
      this.env[assigned] = value;
      this.mentions.set(index, assigned);
      return index;
    }
    const [, option, attached] = /^(-u|-C|--unset|--chdir)=?(.*)$/s.exec(word) ?? [];
    if (!option) {
      if (/^(?:-$|-[a-z0]*[iS]|--ignore-env|--split)/.test(word)) this.opaqueOption = word;
      return index;
    }
    const last = attached ? index : index + 1;
    const operand = attached || (args[last] ?? "");
    if (option === "-C" || option === "--chdir") {
      this.cwd = resolve(this.cwd, operand);
    } else {
      delete this.env[operand];
      this.mentions.set(index, operand).set(last, operand);
    }
    return last;
  }
}
