// Reaching a team master, up to the point where it has said who we are.
import { rootCertificates } from "node:tls";
import { WebSocket } from "ws";
import type { ZodType } from "zod";
import { codeOf, ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import { Outage } from "../../intents/moves/ledger.ts";
import { Connection, type Peer } from "../../protocol/connection.ts";
import type { ResultOf } from "../../protocol/frames.ts";
import { tetherVersion } from "../../system/installation.ts";
import { isEncrypted } from "../../system/settings/team/address.ts";
import type { Membership } from "../../system/settings/team/membership.ts";
import { LINK_PATH, TEAM_PROTOCOL, type TeamOperations, teamOperations } from "../protocol.ts";

/** How long a reply may take: short of the time after which a shim takes its own master for hung. */
const REPLY_TIMEOUT_MS = 8000;

type Greeting = ResultOf<TeamOperations, "hello">;
type Listeners = Pick<Peer<TeamOperations>, "onPush" | "onLost">;

/**
 * Connects only to learn who the token is. Throws a TetherError if the master is unreachable or refuses it.
 */
export async function greetTeam(membership: Membership): Promise<Greeting> {
  const { connection, greeting } = await connectToTeam(membership, { onPush() {}, onLost() {} });
  connection.close();
  return greeting;
}

export async function connectToTeam(
  { url, token, ca, repository }: Membership,
  listeners: Listeners,
): Promise<{ connection: Connection<TeamOperations>; greeting: Greeting }> {
  const socket = new WebSocket(`${url}${LINK_PATH}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    perMessageDeflate: false,
    // Whatever NODE_TLS_REJECT_UNAUTHORIZED says.
    rejectUnauthorized: true,
    ...(ca && { ca: [...rootCertificates, ca] }),
  });
  let status: number | undefined;
  socket.on("unexpected-response", (_request, response) => {
    status = response.statusCode;
    socket.terminate();
  });
  try {
    const resultOf = (op: keyof TeamOperations): ZodType => teamOperations[op].result;
    const peer = { ...listeners, resultOf, replyTimeoutMs: REPLY_TIMEOUT_MS };
    const connection = await Connection.open<TeamOperations>(socket, peer);
    const greeting = await connection.request("hello", { protocol: TEAM_PROTOCOL, repository });
    if (greeting.protocol === TEAM_PROTOCOL) return { connection, greeting };
    throw new Error(
      `it is tether ${greeting.version} (team protocol ${greeting.protocol}) and this is ` +
        `${tetherVersion()} (team protocol ${TEAM_PROTOCOL}), so the older one has to be upgraded`,
    );
  } catch (error) {
    socket.terminate();
    if (error instanceof TetherError && error.exitCode === ExitCode.refused) throw error;
    if (status === 401 || status === 403) throw tokenRefused(url, token);
    throw new Outage(url, status ? describeStatus(status) : describeFailure(error, url));
  }
}

function tokenRefused(url: string, token: string | null): TetherError {
  const cause = token
    ? `the team master at ${url} refused the token: it is wrong, or has been revoked`
    : `there is no token for the team master at ${url}`;
  return new TetherError(
    `${cause}. Have one made with \`tether team token add NAME\`, then set TETHER_TOKEN or give it to \`tether init\`.`,
    ExitCode.refused,
  );
}

function describeStatus(status: number): string {
  return status >= 500
    ? `it, or its database, is down (HTTP ${status})`
    : `what answers there is no team master, or a proxy does not pass WebSockets on (HTTP ${status})`;
}

function describeFailure(error: unknown, url: string): string {
  const code = codeOf(error) ?? "";
  // When every address of a name has failed, Node's error has no message.
  const cause = messageOf(error).trim() || code;
  if (/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)/.test(code))
    return `${cause}; name its authority with \`tether init --ca-file\` or TETHER_CA_FILE`;
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return `its certificate is not for ${new URL(url).hostname}; use the name that it was issued for`;
  if (code === "ECONNRESET" && !isEncrypted(url))
    return "it hung up; if it uses TLS, its address begins with https://";
  return code === "EPROTO" ? "it does not speak TLS" : cause;
}
