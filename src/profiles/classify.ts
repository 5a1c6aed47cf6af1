import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { TetherError } from "../core/errors.ts";
import type { Command } from "../system/executable.ts";
import { claude } from "./claude/index.ts";
import type { AgentCommand, Profile } from "./profile.ts";

export const PROFILES: readonly Profile[] = [claude];

/** The profile of every other command: it has no guard. */
const GENERIC = "generic";

/** Programs that run a package, with the subcommands that make them do so. */
const PACKAGE_RUNNERS: Record<string, string[]> = {
  npx: [],
  bunx: [],
  pnpx: [],
  npm: ["exec", "x"],
  pnpm: ["dlx", "exec"],
  yarn: ["dlx", "exec"],
  bun: ["x"],
};
const RUNNER_OPTIONS_WITH_VALUE = [
  "-p",
  "--package",
  "-w",
  "--workspace",
  "--prefix",
  "--cache",
  "--registry",
];

export interface Agent {
  profile: Profile;
  command: AgentCommand;
}

/** Which agent a command runs, or nothing for a generic one. `executable` is where its name leads. */
export function classify(command: Command, executable: string, override?: string): Agent | undefined {
  if (override === GENERIC) return undefined;
  const named = PROFILES.find(({ name }) => name === override);
  if (override !== undefined && !named) {
    const names = [...PROFILES.map(({ name }) => name), GENERIC].join(", ");
    throw new TetherError(`there is no profile "${override}". The profiles are ${names}.`);
  }

  const programIndex = indexOfProgram(command);
  const program = command.args[programIndex];
  const paths = program === undefined ? [command.file, realpathSync(executable)] : [program];
  const profile = named ?? PROFILES.find((candidate) => paths.some((path) => isAgent(candidate, path)));
  if (!profile) return undefined;

  let argsStart = programIndex + 1;
  const launcherArgs = command.args.slice(0, argsStart);
  // `npm exec` reads options as its own until `--`.
  if (basename(command.file) === "npm" && program && !launcherArgs.includes("--")) {
    launcherArgs.push("--");
    if (command.args[argsStart] === "--") argsStart++;
  }
  const launcher = { file: command.file, args: launcherArgs };
  return { profile, command: { launcher, args: command.args.slice(argsStart) } };
}

/** Where a runner's arguments name what it runs; -1 if the command is the program itself. */
function indexOfProgram({ file, args }: Command): number {
  const runner = basename(file);
  if (runner === "env") return args.findIndex((arg) => !/^\w+=/.test(arg));
  if (runner === "node") return args.findIndex((arg) => !arg.startsWith("-"));
  const subcommands = Object.hasOwn(PACKAGE_RUNNERS, runner) ? PACKAGE_RUNNERS[runner] : undefined;
  if (!subcommands || (subcommands.length > 0 && !subcommands.includes(args[0] ?? ""))) return -1;

  for (let index = subcommands.length > 0 ? 1 : 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (RUNNER_OPTIONS_WITH_VALUE.includes(arg)) index++;
    else if (!arg.startsWith("-")) return index;
  }
  return -1;
}

function isAgent({ commands, packages }: Profile, path: string): boolean {
  const name = basename(path).replace(/\.exe$/, "");
  return (
    commands.includes(name) ||
    // A native installer keeps its builds in <command>/versions/<number>.
    commands.some((command) => path.includes(`/${command}/versions/`)) ||
    packages.some(
      (npmName) =>
        path === npmName || path.startsWith(`${npmName}@`) || path.includes(`node_modules/${npmName}/`),
    )
  );
}
