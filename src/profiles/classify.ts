import { basename } from "node:path";
import { TetherError } from "../core/errors.ts";
import { type Command, realPathOf } from "../system/executable.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { lookThroughLaunchers } from "./launchers.ts";
import { opencode } from "./opencode/index.ts";
import type { AgentCommand, Profile } from "./profile.ts";

export const PROFILES: readonly Profile[] = [claude, opencode, codex];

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
  const paths = [program, ...realPathOf(program)];
  const profile = named ?? PROFILES.find((candidate) => paths.some((path) => isAgent(candidate, path)));
  return profile && { profile, command: { launcher, args } };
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
