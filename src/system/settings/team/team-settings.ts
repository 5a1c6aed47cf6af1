// Works out a clone's team settings: a flag of `init` comes first, then the environment, then what was saved.
import type { Workspace } from "../../workspace.ts";
import { checkWaiver, isEncrypted, parseAddress, unusable } from "./address.ts";
import { authorityVariable, nodeAuthority } from "./authority.ts";
import { parseDeveloper } from "./developer.ts";
import type { Membership } from "./membership.ts";
import { findRepositoryId } from "./repository-id.ts";
import { type SavedMaster, type TeamFile, teamFilePath } from "./team-file.ts";
import { givenToken } from "./token-loan.ts";
import { savedToken, tokenVariable } from "./tokens.ts";

export type TeamSettings = Omit<Membership, "token">;

/** What the flags of `init` said, already checked. */
export interface InitFlags {
  developer?: string;
  insecure?: boolean;
  ca?: string;
}

export async function resolveMembership(
  workspace: Workspace,
  saved: TeamFile,
): Promise<Membership | undefined> {
  const url = findAddress(workspace, saved);
  const given = await givenToken();
  // A CI system makes an empty text of a variable that it does not know.
  if (!url && given?.trim())
    throw unusable(
      "TETHER_TOKEN is set, but TETHER_MASTER_URL is empty. Give it the team master's address, or unset it to work alone.",
    );
  if (!url) return undefined;
  const master = savedFor(url, saved);
  const settings = await resolveTeamSettings(workspace, url, saved);
  if (master && master.repository !== settings.repository) {
    throw unusable(
      `this clone joined its team as ${master.repository}, but its remote or tether.yaml now makes it ${settings.repository}, which teammates may not see. ` +
        `Put \`repository_id: ${master.repository}\` in tether.yaml, or run \`tether init\` to take the new id.`,
    );
  }
  return { ...settings, token: tokenVariable(given) ?? (master && savedToken(master)) ?? null };
}

export function findAddress(workspace: Workspace, { master }: TeamFile): string | undefined {
  const variable = process.env.TETHER_MASTER_URL?.trim();
  if (variable) return parseAddress(variable, "TETHER_MASTER_URL");
  return master ? parseAddress(master.url, `the url in ${teamFilePath(workspace)}`) : undefined;
}

/** The saved master, if it has this address. A saved token, waiver or authority serves no other. */
export function savedFor(url: string, { master }: TeamFile): SavedMaster | undefined {
  return master?.url === url ? master : undefined;
}

export async function resolveTeamSettings(
  workspace: Workspace,
  url: string,
  saved: TeamFile,
  flags: InitFlags = {},
): Promise<TeamSettings> {
  const master = savedFor(url, saved);
  return {
    url,
    insecure: checkWaiver(url, flags.insecure ?? master?.insecure ?? false),
    developer: flags.developer ?? developerVariable() ?? saved.developer,
    ca: isEncrypted(url) ? (flags.ca ?? authorityVariable() ?? master?.ca ?? nodeAuthority() ?? null) : null,
    repository: await findRepositoryId(workspace),
  };
}

function developerVariable(): string | undefined {
  const text = process.env.TETHER_DEVELOPER?.trim();
  return text ? parseDeveloper(text, "TETHER_DEVELOPER") : undefined;
}
