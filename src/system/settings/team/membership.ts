// Whether this clone has joined a team. Every command asks, so a no costs one failed read.
import { userInfo } from "node:os";
import * as z from "zod";
import type { Workspace } from "../../workspace.ts";
import { developerSchema } from "./developer.ts";
import { readTeamFile } from "./team-file.ts";

export const membershipSchema = z.object({
  /** `http(s)://host[:port][/prefix]`, with no trailing slash. */
  url: z.string(),
  /** The team token. The master is tried even with none, so that one that is unreachable always exits 69. */
  token: z.string().nullable(),
  repository: z.string(),
  developer: developerSchema.nullable(),
  /** The address is plain text beyond loopback, by the user's waiver. Certificates are verified regardless. */
  insecure: z.boolean(),
  /** PEM certificates to trust beside the public ones. */
  ca: z.string().nullable(),
});
export type Membership = z.infer<typeof membershipSchema>;

/** The clone's membership. Undefined only if no team was asked for: one that cannot be used is an error. */
export async function loadMembership(workspace: Workspace): Promise<Membership | undefined> {
  const saved = readTeamFile(workspace);
  if (!saved.master && process.env.TETHER_MASTER_URL === undefined) return undefined;
  return (await import("./team-settings.ts")).resolveMembership(workspace, saved);
}

/** The user's name for the local log. It never fails: `loadMembership` reports a damaged file. */
export function ownName(workspace: Workspace): string {
  try {
    return readTeamFile(workspace).developer ?? systemName();
  } catch {
    return systemName();
  }
}

function systemName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no entry in /etc/passwd.
    return `user ${process.getuid?.()}`;
  }
}
