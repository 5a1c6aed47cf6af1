// Tokens are known here by their hashes alone.
import type { Sql } from "./database.ts";
import { escaped, unescaped } from "./escaped-text.ts";
import { announceRevocation } from "./notifications.ts";

/** The repositories that a token is for. Null is all of them, and an empty list is the first that it is used in. */
export type Scope = string[] | null;

export interface Member {
  name: string;
  isAdmin: boolean;
  tokenHash: string;
  repositories: Scope;
}

export interface TokenRecord {
  name: string;
  isAdmin: boolean;
  repositories: Scope;
  createdAt: Date;
  revokedAt: Date | null;
}

/** Adds a token. False if the name has one in use. */
export async function insertToken(
  sql: Sql,
  { name, isAdmin, tokenHash, repositories }: Member,
): Promise<boolean> {
  const added = await sql.query(
    "INSERT INTO tether.tokens (hash, name, is_admin, repositories) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING name",
    [tokenHash, name, isAdmin, columnOf(repositories)],
  );
  return added.length > 0;
}

/** Revokes a name's token. False if it has none in use. */
export async function revokeToken(sql: Sql, name: string): Promise<boolean> {
  const revoked = await sql.query(
    "UPDATE tether.tokens SET revoked_at = now() WHERE name = $1 AND revoked_at IS NULL RETURNING name",
    [name],
  );
  await announceRevocation(sql);
  return revoked.length > 0;
}

/** Replaces the scope of a name's token. False if it has none in use. */
export async function setScope(sql: Sql, name: string, repositories: Scope): Promise<boolean> {
  const changed = await sql.query(
    "UPDATE tether.tokens SET repositories = $2 WHERE name = $1 AND revoked_at IS NULL RETURNING name",
    [name, columnOf(repositories)],
  );
  await announceRevocation(sql);
  return changed.length > 0;
}

/** Makes a token that is for no repository yet one for this. Of two that race, one wins. */
export async function bindToken(sql: Sql, tokenHash: string, repository: string): Promise<void> {
  await sql.query("UPDATE tether.tokens SET repositories = $2 WHERE hash = $1 AND repositories = '{}'", [
    tokenHash,
    columnOf([repository]),
  ]);
}

export function isFor({ repositories }: Member, repository: string): boolean {
  return repositories === null || repositories.includes(repository);
}

export async function listTokens(sql: Sql): Promise<TokenRecord[]> {
  const rows = await sql.query<TokenRecord>(`
    SELECT name, is_admin AS "isAdmin", repositories, created_at AS "createdAt", revoked_at AS "revokedAt"
    FROM tether.tokens ORDER BY created_at`);
  return rows.map(withScopeRead);
}

/** The members with these tokens, less the revoked ones. */
export async function findMembers(sql: Sql, tokenHashes: string[]): Promise<Member[]> {
  const rows = await sql.query<Member>(
    `SELECT name, is_admin AS "isAdmin", hash AS "tokenHash", repositories FROM tether.tokens
     WHERE hash = ANY ($1) AND revoked_at IS NULL`,
    [tokenHashes],
  );
  return rows.map(withScopeRead);
}

function columnOf(scope: Scope): Scope {
  return scope?.map(escaped) ?? null;
}

function withScopeRead<Row extends { repositories: Scope }>(row: Row): Row {
  return { ...row, repositories: row.repositories?.map(unescaped) ?? null };
}
