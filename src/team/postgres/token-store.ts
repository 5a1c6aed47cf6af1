// Tokens are known here by their hashes alone.
import type { Sql } from "./database.ts";
import { announceRevocation } from "./notifications.ts";

export interface Member {
  name: string;
  isAdmin: boolean;
  tokenHash: string;
}

export interface TokenRecord {
  name: string;
  isAdmin: boolean;
  createdAt: Date;
  revokedAt: Date | null;
}

/** Adds a token. False if the name has one in use. */
export async function insertToken(sql: Sql, { name, isAdmin, tokenHash }: Member): Promise<boolean> {
  const added = await sql.query(
    "INSERT INTO tether.tokens (hash, name, is_admin) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING name",
    [tokenHash, name, isAdmin],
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

export function listTokens(sql: Sql): Promise<TokenRecord[]> {
  return sql.query(`
    SELECT name, is_admin AS "isAdmin", created_at AS "createdAt", revoked_at AS "revokedAt"
    FROM tether.tokens ORDER BY created_at`);
}

/** The members with these tokens, less the revoked ones. */
export function findMembers(sql: Sql, tokenHashes: string[]): Promise<Member[]> {
  return sql.query(
    `SELECT name, is_admin AS "isAdmin", hash AS "tokenHash" FROM tether.tokens
     WHERE hash = ANY ($1) AND revoked_at IS NULL`,
    [tokenHashes],
  );
}
