import { createHash, randomBytes } from "node:crypto";
import { TetherError } from "../../core/errors.ts";
import type { Sql, TeamDatabase } from "../postgres/database.ts";
import { findMembers, insertToken, type Member } from "../postgres/token-store.ts";

/** Makes a token and returns it. Only its hash is kept. */
export async function issueToken(database: TeamDatabase, name: string, isAdmin: boolean): Promise<string> {
  const token = `tether_${randomBytes(32).toString("base64url")}`;
  const member = { name, isAdmin, tokenHash: hashOfToken(token) };
  if (await database.transaction((sql) => insertToken(sql, member))) return token;
  throw new TetherError(
    `${name} has a token already. To replace it, run \`tether team token revoke ${name}\` first.`,
  );
}

/** The member whose token is in the Authorization header, if that token is in use. */
export async function authenticate(sql: Sql, authorization = ""): Promise<Member | undefined> {
  const [, token] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
  return token ? (await findMembers(sql, [hashOfToken(token)]))[0] : undefined;
}

/** A token's hash. A token is 256 random bits, so a slow hash would add nothing. */
function hashOfToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}
