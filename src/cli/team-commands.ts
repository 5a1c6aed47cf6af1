import { type Command, InvalidArgumentError } from "commander";
import { describe, listing, parsePort } from "./declarations.ts";

const DEFAULT_PORT = 7420;
const LONGEST_LEASE_SECS = 3600;

export function addTeamCommands(program: Command): void {
  const team = describe(
    program,
    "team",
    "run a team master on PostgreSQL, and manage its tokens",
    "team serve",
  );
  withDatabase(describe(team, "serve", "serve one replica", "team serve --database postgres:///tether"))
    .option("--port <number>", "0 picks a free one", parsePort, DEFAULT_PORT)
    .option("--host <address>", "beyond loopback, it needs TLS or --insecure", "127.0.0.1")
    .option("--tls-cert <file>", "the certificate and its chain, as PEM")
    .option("--tls-key <file>", "its private key, as PEM")
    .option("--insecure", "listen beyond loopback without TLS")
    .option("--lease <seconds>", "how long a silent machine keeps its intents", parseLease, 30)
    .action(async (options) => (await import("./commands/team-serve.ts")).serve(options));

  const load = (): Promise<typeof import("./commands/team.ts")> => import("./commands/team.ts");
  const token = describe(team, "token", "add, list and revoke the team's tokens", "team token add ci");
  withDatabase(describe(token, "add <name>", "make a token, and print it once", "team token add ci"))
    .option("--admin", "it may allow and release anyone's intents")
    .action(async (name, options) => (await load()).add(name, options));
  withDatabase(listing(token, "list", "list the names that have or had one", "team token list")).action(
    async (options) => (await load()).list(options),
  );
  withDatabase(describe(token, "revoke <name>", "cut one off at once", "team token revoke ci")).action(
    async (name, options) => (await load()).revoke(name, options),
  );
}

function withDatabase(command: Command): Command {
  return command.option("--database <url>", "a postgres:// URL (default: TETHER_DATABASE_URL)");
}

function parseLease(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) >= 1 && Number(text) <= LONGEST_LEASE_SECS)
    return Number(text);
  throw new InvalidArgumentError(`Expected from 1 to ${LONGEST_LEASE_SECS} seconds.`);
}
