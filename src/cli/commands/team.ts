import { type Command, InvalidArgumentError, Option } from "commander";
import { TetherError } from "../../core/errors.ts";
import { isRepositoryId, normaliseId } from "../../system/git/remote.ts";
import { tellUser } from "../../system/stdio.ts";
import type { TeamDatabase } from "../../team/postgres/database.ts";
import type { Scope } from "../../team/postgres/token-store.ts";
import type { ListenAddress } from "../../team/server/listener.ts";
import { addCommand, addJsonCommand, collect, parsePort } from "../declarations.ts";
import { stopSignal } from "../stop-signal.ts";
import { alignColumns, type OutputOptions, print, printLines } from "../views/output.ts";

const DEFAULT_PORT = 7420;
const LONGEST_LEASE_SECS = 3600;

interface DatabaseOption {
  database?: string;
}

interface ScopeOptions extends DatabaseOption {
  repository?: string[];
  allRepositories?: boolean;
}

export function declare(program: Command): void {
  const team = addCommand(
    program,
    "team",
    "run a team master on PostgreSQL, and manage its tokens",
    "team serve",
  );
  withDatabaseOption(
    addCommand(team, "serve", "serve one replica", "team serve --database postgres:///tether"),
  )
    .option("--port <number>", "0 picks a free one", parsePort, DEFAULT_PORT)
    .option("--host <address>", "beyond loopback, it needs TLS or --insecure", "127.0.0.1")
    .option("--tls-cert <file>", "the certificate and its chain, as PEM")
    .option("--tls-key <file>", "its private key, as PEM")
    .option("--insecure", "listen beyond loopback without TLS")
    .option("--lease <seconds>", "how long a silent machine keeps its intents", parseLease, 30)
    .action(serve);

  const token = addCommand(
    team,
    "token",
    "add, list, narrow and revoke the team's tokens",
    "team token add ci",
  );
  withScopeOptions(addCommand(token, "add <name>", "make a token, and print it once", "team token add ci"))
    .option("--admin", "it may allow and release anyone's intents")
    .addHelpText(
      "after",
      "\nWith neither option for repositories, it is for the first one that it is used in.",
    )
    .action(add);
  withScopeOptions(
    addCommand(
      token,
      "scope <name>",
      "replace the list of repositories that one is for",
      "team token scope ci --repository example.com/shop/api",
    ),
  ).action(scope);
  withDatabaseOption(
    addJsonCommand(token, "list", "list the names that have or had one", "team token list"),
  ).action(list);
  withDatabaseOption(
    addCommand(token, "revoke <name>", "cut one off at once", "team token revoke ci"),
  ).action(revoke);
}

async function serve(options: ListenAddress & DatabaseOption & { lease: number }): Promise<void> {
  const { createListener } = await import("../../team/server/listener.ts");
  const { serveTeam } = await import("../../team/server/serve.ts");
  const server = createListener(options);
  await serveTeam({
    server,
    address: options,
    databaseUrl: databaseUrlOf(options),
    leaseMs: Math.round(options.lease * 1000),
    stop: stopSignal(),
    onServing: (url) => printLines([url]),
  });
  // A connection that has not closed by now never will, and would keep the process alive.
  process.exit(0);
}

async function add(name: string, options: ScopeOptions & { admin?: boolean }): Promise<void> {
  requireName(name);
  const repositories = scopeOf(options);
  const { issueToken } = await import("../../team/server/tokens.ts");
  await withDatabase(options, async (database) => {
    printLines([await issueToken(database, { name, isAdmin: options.admin ?? false, repositories })]);
    tellUser(
      `that is the token for ${name}. It is for ${describeScope(repositories)}, and cannot be shown again.`,
    );
  });
}

async function scope(name: string, options: ScopeOptions): Promise<void> {
  requireName(name);
  const repositories = scopeOf(options);
  if (repositories?.length === 0)
    throw new TetherError(
      "no repository is named. Give --repository ID for each one, or --all-repositories.",
    );
  const { setScope } = await import("../../team/postgres/token-store.ts");
  if (
    !(await withDatabase(options, (database) =>
      database.transaction((sql) => setScope(sql, name, repositories)),
    ))
  )
    throw noTokenInUse(name);
  printLines([`The token of ${name} is now for ${describeScope(repositories)}.`]);
}

async function list(options: DatabaseOption & OutputOptions): Promise<void> {
  const { listTokens } = await import("../../team/postgres/token-store.ts");
  const tokens = (await withDatabase(options, listTokens)).map(
    ({ name, isAdmin, repositories, createdAt, revokedAt }) => ({
      name,
      admin: isAdmin,
      repositories,
      created_at: createdAt.toISOString(),
      revoked_at: revokedAt?.toISOString() ?? null,
    }),
  );
  const rows = tokens.map(({ name, admin, repositories, created_at, revoked_at }) => [
    name,
    admin ? "admin" : "member",
    `added ${created_at.slice(0, 10)}${revoked_at ? `, revoked ${revoked_at.slice(0, 10)}` : ""}`,
    `for ${describeScope(repositories)}`,
  ]);
  print(options, tokens, () =>
    rows.length > 0 ? alignColumns(rows) : ["No tokens yet. Make one with `tether team token add NAME`."],
  );
}

async function revoke(name: string, options: DatabaseOption): Promise<void> {
  requireName(name);
  const { revokeToken } = await import("../../team/postgres/token-store.ts");
  if (!(await withDatabase(options, (database) => database.transaction((sql) => revokeToken(sql, name)))))
    throw noTokenInUse(name);
  printLines([`Revoked the token of ${name}. Its intents stand until their lease lapses.`]);
}

function noTokenInUse(name: string): TetherError {
  return new TetherError(`${name} has no token in use. Run \`tether team token list\` to see who has.`);
}

/** The scope that the options ask for. No message repeats an id, as a remote may hold a password. */
function scopeOf({ repository = [], allRepositories }: ScopeOptions): Scope {
  if (allRepositories) return null;
  const ids = repository.map((id) => normaliseId(id.trim()));
  if (ids.every(isRepositoryId)) return [...new Set(ids)];
  throw new TetherError(
    "--repository takes an id as `tether init` prints it, such as example.com/shop/api, or a remote's URL.",
  );
}

function describeScope(scope: Scope): string {
  if (scope === null) return "all repositories";
  return scope.join(", ") || "the first repository that it is used in";
}

function requireName(name: string): void {
  if (!/^[\w.@-]{1,64}$/.test(name))
    throw new TetherError("a token's name is 1 to 64 letters, digits and . _ @ -, such as ci or laptop-2.");
}

async function withDatabase<T>(
  options: DatabaseOption,
  work: (database: TeamDatabase) => Promise<T>,
): Promise<T> {
  const { openTeamDatabase } = await import("../../team/postgres/migrations.ts");
  const { database } = await openTeamDatabase(databaseUrlOf(options));
  return work(database).finally(() => database.close());
}

/** The URL of the database. No message repeats it, as it may hold a password. */
function databaseUrlOf({ database }: DatabaseOption): string {
  const url = (database ?? process.env.TETHER_DATABASE_URL ?? "").trim();
  if (/^postgres(ql)?:\/\//.test(url)) return url;
  throw new TetherError(
    `${url ? "that is not a PostgreSQL URL" : "no database is named"}. Give --database, or set TETHER_DATABASE_URL, as postgres://USER:PASSWORD@HOST/DATABASE.`,
  );
}

function withScopeOptions(command: Command): Command {
  return withDatabaseOption(command)
    .option("--repository <id>", "a repository that it is for (repeatable)", collect)
    .addOption(new Option("--all-repositories", "it is for every repository").conflicts("repository"));
}

function withDatabaseOption(command: Command): Command {
  return command.option("--database <url>", "a postgres:// URL (default: TETHER_DATABASE_URL)");
}

function parseLease(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) >= 1 && Number(text) <= LONGEST_LEASE_SECS)
    return Number(text);
  throw new InvalidArgumentError(`Expected from 1 to ${LONGEST_LEASE_SECS} seconds.`);
}
