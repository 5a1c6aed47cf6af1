// A command does not inherit TETHER_TOKEN, yet a tether that it starts has to reach the team. So the outer tether
// lends the token over a private socket, which TETHER_TEAM_SOCKET names. The token is then in no environment that an
// agent may print, and on no disk.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { withoutOwnSecrets } from "../../own-secrets.ts";
import { runtimeFolder } from "../../paths.ts";

const ANSWER_MS = 10_000;

export interface TokenLoan {
  /** A command's environment: `env` without tether's secrets, and with the way to borrow the token. */
  environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  end(): void;
}

/** What the lender says. A token is lent only for the address that it was given with. */
interface Offer {
  token: string;
  address: string;
}

/** Lends TETHER_TOKEN, if it is set, until the loan is ended. */
export async function lendToken(): Promise<TokenLoan> {
  const token = process.env.TETHER_TOKEN;
  if (!token?.trim()) return { environment: withoutOwnSecrets, end() {} };
  const offer = JSON.stringify({ token, address: addressVariable() } satisfies Offer);
  const path = join(runtimeFolder(), `team-${randomBytes(8).toString("hex")}.sock`);
  const server = createServer((borrower) =>
    borrower
      .on("error", () => {})
      .unref()
      .end(offer),
  );
  await once(server.listen(path).unref(), "listening");
  return {
    environment: (env) => ({ ...withoutOwnSecrets(env), TETHER_TEAM_SOCKET: path }),
    end: () => void server.close(),
  };
}

/** The text of TETHER_TOKEN: this process's own, or else that of an outer tether which is still running. */
export async function givenToken(): Promise<string | undefined> {
  const { TETHER_TOKEN: own, TETHER_TEAM_SOCKET: path } = process.env;
  if (own?.trim() || !path) return own;
  try {
    const { token, address } = (await json(
      connect({ path, signal: AbortSignal.timeout(ANSWER_MS) }),
    )) as Offer;
    return address === addressVariable() ? token : undefined;
  } catch {
    // The lender has ended. A saved token may serve, and the lack of any is reported by whoever needs one.
    return undefined;
  }
}

function addressVariable(): string {
  return process.env.TETHER_MASTER_URL?.trim() ?? "";
}
