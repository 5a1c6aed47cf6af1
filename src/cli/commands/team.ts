import { TetherError } from "../../core/errors.ts";
import { tellUser } from "../../system/stdio.ts";
import type { TeamDatabase } from "../../team/postgres/database.ts";
import { openTeamDatabase } from "../../team/postgres/migrations.ts";
import { listTokens, revokeToken } from "../../team/postgres/token-store.ts";
import { issueToken } from "../../team/server/tokens.ts";
import { alignColumns, type OutputOptions, print, printLines } from "../views/output.ts";
import { type DatabaseOption, databaseUrlOf } from "./team-database.ts";

export async function add(name: string, options: DatabaseOption & { admin?: boolean }): Promise<void> {
  requireName(name);
  await withDatabase(options, async (database) => {
    printLines([await issueToken(database, name, options.admin ?? false)]);
    tellUser(`that is the token for ${name}. It cannot be shown again.`);
  });
}

export async function list(options: DatabaseOption & OutputOptions): Promise<void> {
  const tokens = (await withDatabase(options, listTokens)).map(({ name, isAdmin, createdAt, revokedAt }) => ({
    name,
    admin: isAdmin,
    created_at: createdAt.toISOString(),
    revoked_at: revokedAt?.toISOString() ?? null,
  }));
  const rows = tokens.map(({ name, admin, created_at, revoked_at }) => [
    name,
    admin ? "admin" : "member",
    `added ${created_at.slice(0, 10)}${revoked_at ? `, revoked ${revoked_at.slice(0, 10)}` : ""}`,
  ]);
  print(options, tokens, () =>
    rows.length > 0 ? alignColumns(rows) : ["No tokens yet. Make one with `tether team token add NAME`."],
  );
}

export async function revoke(name: string, options: DatabaseOption): Promise<void> {
  requireName(name);
  if (!(await withDatabase(options, (database) => database.transaction((sql) => revokeToken(sql, name)))))
    throw new TetherError(`${name} has no token in use. Run \`tether team token list\` to see who has.`);
  printLines([`Revoked the token of ${name}. Its intents stand until their lease lapses.`]);
}

function requireName(name: string): void {
  if (!/^[\w.@-]{1,64}$/.test(name))
    throw new TetherError("a token's name is 1 to 64 letters, digits and . _ @ -, such as ci or laptop-2.");
}

async function withDatabase<T>(
  options: DatabaseOption,
  work: (database: TeamDatabase) => Promise<T>,
): Promise<T> {
  const { database } = await openTeamDatabase(databaseUrlOf(options));
  return work(database).finally(() => database.close());
}
