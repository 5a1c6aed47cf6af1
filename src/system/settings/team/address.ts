// Where a team master is, and whether a token may travel there.
import { ExitCode, TetherError } from "../../../core/errors.ts";
import { isLoopback } from "./loopback.ts";
import { trimPasted } from "./pasted.ts";

/** The address as `http(s)://host[:port][/prefix]`. The text is never repeated in an error: it may hold a token. */
export function parseAddress(written: string, source: string): string {
  const text = trimPasted(written).replace(/^ws(s?):/i, "http$1:");
  if (/[@?#]/.test(text)) {
    throw unusable(
      `${source} holds a user name, a password or a query. Give the address alone, and the token in TETHER_TOKEN or to \`tether init\`.`,
    );
  }
  if (!/^https?:\/\/[^\s/]\S*$/i.test(text) || !URL.canParse(text))
    throw unusable(
      `${source} is not a team master's address. Write it as https://HOST[:PORT], or as http://127.0.0.1:PORT on this machine.`,
    );
  const { origin, pathname } = new URL(text);
  return [origin, ...pathname.split("/").filter(Boolean)].join("/");
}

export function isEncrypted(url: string): boolean {
  return url.startsWith("https:");
}

/** Whether others on the network could read what is sent there. */
function isExposed(url: string): boolean {
  return !isEncrypted(url) && !isLoopback(new URL(url).hostname);
}

/** Whether TLS had to be waived for this address, and was. Throws if it had to be, and was not. */
export function checkWaiver(url: string, isWaived: boolean): boolean {
  if (!isExposed(url)) return false;
  if (isWaived || insecureVariable()) return true;
  throw unusable(
    `${url} is beyond this machine and has no TLS, so your token and plans would travel as plain text. Use https://, or waive it with \`tether init --insecure\` or TETHER_INSECURE=1.`,
  );
}

function insecureVariable(): boolean {
  const text = process.env.TETHER_INSECURE?.trim() || "0";
  if (text === "0" || text === "1") return text === "1";
  throw unusable(`invalid TETHER_INSECURE: expected 1 or 0, but got "${text}".`);
}

export function unusable(message: string): TetherError {
  return new TetherError(message, ExitCode.masterUnreachable);
}
