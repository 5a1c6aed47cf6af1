// The hosts of `--web-allow`. Each is `NAME` or `*.NAME`, with a `:PORT` unless the scheme's own is meant.
import { isIP } from "node:net";
import { TetherError } from "../../../core/errors.ts";
import { unique } from "../../../core/text.ts";
import { quotable } from "../../../system/settings/yaml/written.ts";

const HOST = /^(\*\.)?([^\s/\\:@?#*[\]]+|\[[\da-f:.]+\])(?::(\d+))?$/i;

/** The hosts as a URL spells them. Throws at one that is none. */
export function parseHosts(written: readonly string[]): string[] {
  return unique(written.map(parseHost));
}

export function allowsUrl(hosts: readonly string[], { protocol, hostname, port }: URL): boolean {
  const usual = { "http:": "80", "https:": "443" }[protocol];
  const name = hostname.replace(/\.$/, "");
  const spellings = port ? [`${name}:${port}`] : [name, `${name}:${usual}`];
  return usual !== undefined && spellings.some((host) => allowsHost(hosts, host));
}

/** Whether `hosts` allow all that another host does. */
export function allowsHost(hosts: readonly string[], host: string): boolean {
  return hosts.some((each) => each === host || (each.startsWith("*.") && host.endsWith(each.slice(1))));
}

function parseHost(written: string): string {
  const [, wildcard = "", name = "", port] = HOST.exec(written.trim()) ?? [];
  const address = `http://${name}:${port ?? ""}`;
  const hostname = URL.canParse(address) ? new URL(address).hostname.replace(/\.$/, "") : "";
  const isAddress = isIP(hostname) !== 0 || hostname.startsWith("[");
  if (hostname && !hostname.startsWith(".") && !(wildcard && isAddress))
    return `${wildcard}${hostname}${port ? `:${Number(port)}` : ""}`;
  throw new TetherError(
    `"${quotable(written)}" is no host. Write one such as docs.example.com, *.example.com or localhost:3000, with no scheme or path.`,
  );
}
