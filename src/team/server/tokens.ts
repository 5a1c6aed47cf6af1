import { createHash, randomBytes } from "node:crypto";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { listSome } from "../../core/text.ts";
import type { Sql, TeamDatabase } from "../postgres/database.ts";
import { TokenRevoked } from "../postgres/repository-store.ts";
import { bindToken, findMembers, insertToken, isFor, type Member } from "../postgres/token-store.ts";

/** Makes a token and returns it. Only its hash is kept. */
export async function issueToken(database: TeamDatabase, holder: Omit<Member, "tokenHash">): Promise<string> {
  const { name } = holder;
  const token = `tether_${randomBytes(32).toString("base64url")}`;
  const member = { ...holder, tokenHash: hashOfToken(token) };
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

/** Throws unless the token is for this repository. One that was made for none in particular is for this one from now on. */
export async function authorize(database: TeamDatabase, member: Member, repository: string): Promise<void> {
  const { name, tokenHash, repositories } = member;
  if (repositories?.length === 0) await database.transaction((sql) => bindToken(sql, tokenHash, repository));
  const [current] = await findMembers(database, [tokenHash]);
  if (!current) throw new TokenRevoked();
  if (isFor(current, repository)) return;
  throw new TetherError(
    `the token of ${name} is for ${listSome(current.repositories ?? [], 5)}, not for ${repository}. ` +
      `Use another, or have the team's admin run \`tether team token scope ${name}\`, with a --repository for each that it needs.`,
    ExitCode.refused,
  );
}

/** A token's hash. A token is 256 random bits, so a slow hash would add nothing. */
function hashOfToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}
