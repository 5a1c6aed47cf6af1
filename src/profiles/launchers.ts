// Programs that only run another one, such as `npx` or `env`.
import { basename } from "node:path";
import type { Command } from "../system/executable.ts";

interface Launcher {
  /** The subcommands that launch a program. If there are any, one must come first. */
  subcommands?: string[];
  optionsWithValue?: string[];
  /** The form of the launcher's own operands, which come before the program. */
  operand?: RegExp;
}

const NPX: Launcher = {
  optionsWithValue: ["-p", "--package", "-w", "--workspace", "--prefix", "--cache", "--registry"],
};
const UV: Launcher = { optionsWithValue: ["--from", "--with", "-p", "--python"] };
const LAUNCHERS = new Map<string, Launcher>([
  ["npx", NPX],
  ["bunx", NPX],
  ["pnpx", NPX],
  ["npm", { ...NPX, subcommands: ["exec", "x"] }],
  ["pnpm", { ...NPX, subcommands: ["dlx", "exec"] }],
  ["yarn", { ...NPX, subcommands: ["dlx", "exec"] }],
  ["bun", { ...NPX, subcommands: ["x"] }],
  ["node", {}],
  ["uvx", UV],
  ["uv", { ...UV, subcommands: ["run"] }],
  ["pipx", { subcommands: ["run"], optionsWithValue: ["--spec", "--python"] }],
  ["python", { subcommands: ["-m"] }],
  ["python3", { subcommands: ["-m"] }],
  ["env", { optionsWithValue: ["-u", "--unset", "-C", "--chdir"], operand: /^\w+=/ }],
  ["nice", { optionsWithValue: ["-n"] }],
  ["nohup", {}],
  ["timeout", { optionsWithValue: ["-s", "--signal", "-k", "--kill-after"], operand: /^[\d.]+[smhd]?$/ }],
]);

export interface LaunchedProgram {
  /** The name or path of what finally runs. */
  program: string;
  /** The command up to and including that program. */
  launcher: Command;
  args: string[];
}

export function lookThroughLaunchers({ file, args }: Command): LaunchedProgram {
  const index = indexOfProgram({ file, args });
  const program = args[index];
  if (program === undefined) return { program: file, launcher: { file, args: [] }, args };

  const inner = lookThroughLaunchers({ file: program, args: args.slice(index + 1) });
  const launcher = { file, args: [...args.slice(0, index + 1), ...inner.launcher.args] };
  if (basename(file) !== "npm" || launcher.args.includes("--")) return { ...inner, launcher };
  // `npm exec` reads options as its own until `--`, so that has to come before any that are added.
  launcher.args.push("--");
  return { ...inner, launcher, args: inner.args.slice(inner.args[0] === "--" ? 1 : 0) };
}

function indexOfProgram({ file, args }: Command): number {
  const launcher = LAUNCHERS.get(basename(file));
  if (!launcher || (launcher.subcommands && !launcher.subcommands.includes(args[0] ?? ""))) return -1;
  for (let index = launcher.subcommands ? 1 : 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (launcher.optionsWithValue?.includes(arg)) index++;
    else if (!arg.startsWith("-") && !launcher.operand?.test(arg)) return index;
  }
  return -1;
}
