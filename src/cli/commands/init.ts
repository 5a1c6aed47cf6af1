import { type Command, Option } from "commander";
import { TetherError } from "../../core/errors.ts";
import { Outage } from "../../intents/moves/ledger.ts";
import { refuseIfWrapped } from "../../system/nesting.ts";
import { isEncrypted, parseAddress } from "../../system/settings/team/address.ts";
import { readAuthority } from "../../system/settings/team/authority.ts";
import { parseDeveloper } from "../../system/settings/team/developer.ts";
import {
  NOTHING_SAVED,
  readTeamFile,
  type SavedMaster,
  type TeamFile,
  writeTeamFile,
} from "../../system/settings/team/team-file.ts";
import {
  findAddress,
  type InitFlags,
  resolveTeamSettings,
  savedFor,
  type TeamSettings,
} from "../../system/settings/team/team-settings.ts";
import { askToken, canAsk, pipedToken } from "../../system/settings/team/token-input.ts";
import {
  forgetTokens,
  savedToken,
  saveToken,
  tokenOwner,
  tokenVariable,
} from "../../system/settings/team/tokens.ts";
import { tellUser } from "../../system/stdio.ts";
import { openWorkspace, type Workspace } from "../../system/workspace.ts";
import type { greetTeam } from "../../team/link/greeting.ts";
import { addJsonCommand } from "../declarations.ts";
import { type OutputOptions, print } from "../views/output.ts";

interface InitOptions extends OutputOptions {
  developer?: string;
  masterUrl?: string;
  insecure?: boolean;
  caFile?: string;
  leave?: boolean;
}

type Greeting = Awaited<ReturnType<typeof greetTeam>>;

const WHAT_IS_SENT =
  "The team master gets plans (redacted, without code blocks), paths, symbol names, line ranges and blob ids; never file contents, transcripts or memory.";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "init",
    "ready this clone, and join or leave a team",
    "init --developer NAME --master-url https://tether.example.com",
  )
    .option("--developer <name>", "what teammates and the log call you")
    .option("--master-url <url>", "the team master; its token comes from TETHER_TOKEN, stdin or a prompt")
    .option("--insecure", "permit http:// beyond this machine, for this address")
    .option("--ca-file <file>", "the PEM certificate of the team master's private authority")
    .addOption(
      new Option("--leave", "forget the address and the token").conflicts([
        "developer",
        "masterUrl",
        "insecure",
        "caFile",
      ]),
    )
    .action(init);
}

async function init(options: InitOptions): Promise<void> {
  refuseIfWrapped("init");
  const workspace = await openWorkspace();
  if (options.leave) return leave(workspace, options);

  const { developer, masterUrl, insecure, caFile } = options;
  const given: InitFlags = {
    developer: developer === undefined ? undefined : parseDeveloper(developer, "--developer"),
    ca: caFile === undefined ? undefined : readAuthority(caFile, "--ca-file"),
    insecure,
  };
  const saved = readTeamFile(workspace);
  const url =
    masterUrl === undefined ? findAddress(workspace, saved) : parseAddress(masterUrl, "--master-url");
  if (given.ca && !(url && isEncrypted(url)))
    throw new TetherError("--ca-file is for a team master with TLS. Add --master-url https://HOST.");
  if (url) return join(workspace, url, saved, given, options);
  if (insecure)
    throw new TetherError("--insecure is for one team master. Add --master-url http://HOST:PORT.");

  const name = given.developer ?? saved.developer;
  if (given.developer) writeTeamFile(workspace, { ...saved, developer: name });
  print(options, { developer: name, team: null }, () => [
    `This clone is ready${name ? ` for ${name}` : ""}, and nothing more is needed: try \`tether wrap claude\`.`,
    "To give an agent a ready worktree of its own, run `tether wrap -w NAME claude`.",
    "To join a team, run `tether init --master-url URL`.",
  ]);
}

/** Joins a team. Of the environment, only the address and the token are saved: the rest applies while it is set. */
async function join(
  workspace: Workspace,
  url: string,
  saved: TeamFile,
  given: InitFlags,
  options: InitOptions,
): Promise<void> {
  const terms = await resolveTeamSettings(workspace, url, saved, given);
  const earlier = savedFor(url, saved);
  const master: SavedMaster = {
    url,
    repository: terms.repository,
    insecure: terms.insecure && (given.insecure ?? earlier?.insecure ?? false),
    ca: given.ca ?? earlier?.ca ?? null,
    savedAt: tokenOwner(workspace, saved.master),
  };
  const token = await findToken(earlier ?? master, options.masterUrl !== undefined);
  const { greetTeam } = await import("../../team/link/greeting.ts");
  const greeting = token ? await greetTeam({ ...terms, token }).catch(failWithNothingSaved) : undefined;
  if (token) saveToken(master, token);
  writeTeamFile(workspace, { developer: given.developer ?? saved.developer, master });
  report(terms, greeting, options);
  warnOfVariable(url);
}

/** The token that is offered, saved or typed. A user at a terminal replaces a saved one by naming the address again. */
async function findToken(master: SavedMaster, mayReplace: boolean): Promise<string | undefined> {
  const offered = tokenVariable() ?? (canAsk() ? undefined : await pipedToken());
  if (offered) return offered;
  const kept = savedToken(master);
  if (!canAsk() || (kept && !mayReplace)) return kept;
  return (
    (await askToken(`Token for ${master.url} (${kept ? "Enter keeps the saved one" : "not shown"}): `)) ??
    kept
  );
}

function failWithNothingSaved(error: unknown): never {
  if (!(error instanceof TetherError)) throw error;
  const cause = error instanceof Outage ? `${error.reason}.` : error.message;
  throw new TetherError(`${cause}\nNothing was saved.`, error.exitCode);
}

function report(terms: TeamSettings, greeting: Greeting | undefined, options: InitOptions): void {
  const { url, repository, developer, insecure } = terms;
  const team = {
    url,
    repository,
    insecure,
    member: greeting?.member ?? null,
    admin: greeting?.isAdmin ?? null,
  };
  const alias = developer && developer !== team.member ? `, shown as ${developer}` : "";
  print(options, { developer, team }, () => [
    greeting
      ? `Joined ${url} as ${greeting.member}${greeting.isAdmin ? " (admin)" : ""}${alias}.`
      : `Saved ${url}, unchecked. A token is needed before any agent starts: set TETHER_TOKEN, or give one to \`tether init\`.`,
    `This repository is ${repository}. Teammates' clones must say the same; if not, set repository_id in tether.yaml.`,
    WHAT_IS_SENT,
    ...(insecure ? ["TLS is waived: all of that, and your token, travels as plain text."] : []),
  ]);
}

function leave(workspace: Workspace, options: InitOptions): void {
  const { developer, master } = readEvenIfDamaged(workspace);
  forgetTokens(workspace, master);
  writeTeamFile(workspace, { developer, master: null });
  print(options, { developer, team: null }, () => [
    master ? `Left ${master.url}, and forgot its token.` : "This clone now has no saved team or token.",
  ]);
  warnOfVariable(undefined);
}

function readEvenIfDamaged(workspace: Workspace): TeamFile {
  try {
    return readTeamFile(workspace);
  } catch {
    return NOTHING_SAVED;
  }
}

function warnOfVariable(savedUrl: string | undefined): void {
  const variable = process.env.TETHER_MASTER_URL?.trim();
  try {
    if (!variable || parseAddress(variable, "TETHER_MASTER_URL") === savedUrl) return;
  } catch {
    // An invalid address overrides the saved one too, and so gets the same warning.
  }
  tellUser("TETHER_MASTER_URL is set, and comes before what is saved. Unset it.");
}
