// The terms on which a clone is in a team: a flag of `init`, then the environment, then what was saved.
import type { Workspace } from "../../workspace.ts";
import { checkWaiver, isEncrypted, parseAddress, unusable } from "./address.ts";
import { authorityVariable, nodeAuthority } from "./authority.ts";
import { parseDeveloper } from "./developer.ts";
import type { Membership } from "./membership.ts";
import { findRepositoryId } from "./repository-id.ts";
import { type SavedMaster, type TeamFile, teamFilePath } from "./team-file.ts";
import { savedToken, tokenVariable } from "./tokens.ts";

export type Terms = Omit<Membership, "token">;

/** What the flags of `init` said, already checked. */
export interface Given {
  developer?: string;
  insecure?: boolean;
  ca?: string;
}

export async function resolveMembership(
  workspace: Workspace,
  saved: TeamFile,
): Promise<Membership | undefined> {
  const url = findAddress(workspace, saved);
  // This is what a CI system makes of a variable that it does not know.
  if (!url && process.env.TETHER_TOKEN?.trim())
    throw unusable(
      "TETHER_TOKEN is set, but TETHER_MASTER_URL is empty. Give it the team master's address, or unset it to work alone.",
    );
  if (!url) return undefined;
  const master = savedFor(url, saved);
  const terms = await resolveTerms(workspace, url, saved);
  if (master && master.repository !== terms.repository) {
    throw unusable(
      `this clone joined its team as ${master.repository}, but its remote or tether.yaml now makes it ${terms.repository}, which teammates may not see. ` +
        `Put \`repository_id: ${master.repository}\` in tether.yaml, or run \`tether init\` to take the new id.`,
    );
  }
  return { ...terms, token: tokenVariable() ?? (master && savedToken(master)) ?? null };
}

export function findAddress(workspace: Workspace, { master }: TeamFile): string | undefined {
  const variable = process.env.TETHER_MASTER_URL?.trim();
  if (variable) return parseAddress(variable, "TETHER_MASTER_URL");
  return master ? parseAddress(master.url, `the url in ${teamFilePath(workspace)}`) : undefined;
}

/** A saved token, waiver or authority serves only the address that it was saved for. */
export function savedFor(url: string, { master }: TeamFile): SavedMaster | undefined {
  return master?.url === url ? master : undefined;
}

export async function resolveTerms(
  workspace: Workspace,
  url: string,
  saved: TeamFile,
  given: Given = {},
): Promise<Terms> {
  const master = savedFor(url, saved);
  return {
    url,
    insecure: checkWaiver(url, given.insecure ?? master?.insecure ?? false),
    developer: given.developer ?? developerVariable() ?? saved.developer,
    ca: isEncrypted(url) ? (given.ca ?? authorityVariable() ?? master?.ca ?? nodeAuthority() ?? null) : null,
    repository: await findRepositoryId(workspace),
  };
}

function developerVariable(): string | undefined {
  const text = process.env.TETHER_DEVELOPER?.trim();
  return text ? parseDeveloper(text, "TETHER_DEVELOPER") : undefined;
}
