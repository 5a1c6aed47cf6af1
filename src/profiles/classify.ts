// Tells which agent a command runs, if any.
import { basename } from "node:path";
import { TetherError } from "../core/errors.ts";
import { type Command, realPathOf } from "../system/executable.ts";
import { PROFILES, UNGUARDED } from "./agents.ts";
import type { AgentCommand, KnownAgent, Profile } from "./kit/profile.ts";
import { lookThroughLaunchers } from "./launchers.ts";

/** The profile of every other command: it has no guard. */
export const GENERIC = "generic";

export const PROFILE_NAMES: readonly string[] = [...PROFILES.map(({ name }) => name), GENERIC];

export interface Agent {
  profile: Profile;
  command: AgentCommand;
}

/** Which agent a command runs, or nothing for a generic one. */
export function classify(command: Command, override?: string): Agent | undefined {
  if (override === GENERIC) return undefined;
  const named = PROFILES.find(({ name }) => name === override);
  if (override !== undefined && !named) {
    throw new TetherError(`there is no profile "${override}". The profiles are ${PROFILE_NAMES.join(", ")}.`);
  }

  const { program, launcher, args } = lookThroughLaunchers(command);
  const profile = named ?? agentAt(program, PROFILES);
  if (!named && profile?.isNamesake?.(program, launcher)) return undefined;
  return profile && { profile, command: { launcher, args } };
}

/** The name of the coding agent that a generic command starts, if it is a known one. */
export function unguardedAgentIn(command: Command): string | undefined {
  const { program, args } = lookThroughLaunchers(command);
  const isHousekeeping = args.includes("--version") || args.includes("--help");
  return isHousekeeping ? undefined : agentAt(program, UNGUARDED)?.name;
}

export function describeMissingGuard(agent: string, hasPlan: boolean): string {
  return hasPlan
    ? `${agent} is not guarded: it waits its turn on your plan, but its edits are not checked before they are written. \`--profile generic\` hides this line.`
    : `${agent} is not guarded, so nothing keeps it out of other agents' work. To have it take its turn, say what it will change: tether wrap --plan "…" ${agent}`;
}

function agentAt<T extends KnownAgent>(program: string, candidates: readonly T[]): T | undefined {
  const paths = [program, ...realPathOf(program)];
  return candidates.find((candidate) => paths.some((path) => isAgent(candidate, path)));
}

function isAgent({ commands, packages }: KnownAgent, path: string): boolean {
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
