import { isIPv6 } from "node:net";
import { TetherError } from "../core/errors.ts";

const THIS_MACHINE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/**
 * Parses a base URL. The text is never repeated in an error: it may hold a password, or be a key set in the
 * wrong place.
 */
export function parseBaseUrl(text: string, setting: string): URL {
  const url = parseHttpUrl(text, setting);
  if (url.username || url.password)
    throw new TetherError(`${setting} holds a user name or password. Remove it, and give a key instead.`);
  return url;
}

/**
 * A whole URL from an Ollama address, which may leave out the scheme, the host and the port. With a scheme,
 * the port is the scheme's.
 */
export function ollamaUrl(text: string): string {
  const address = text.replace(/^["'\s]+|["'\s]+$/g, "");
  if (address === "ollama.com") return "https://ollama.com";
  const [, scheme, authority = "", path = ""] = address.match(/^(?:(\w+):\/\/)?([^/]*)(.*)$/s) ?? [];
  const [, host, port] = isIPv6(authority)
    ? ["", `[${authority}]`]
    : (authority.match(/^(.*?)(?::(\d*))?$/s) ?? []);
  // A server that listens on every address is reached on loopback.
  const reachable = !host || host === "0.0.0.0" ? "127.0.0.1" : host.replace("[::]", "[::1]");
  return `${scheme ?? "http"}://${reachable}:${port || (scheme ? "" : "11434")}${path}`;
}

/** The proxy that the environment asks for. This machine is always reached directly. */
export function findProxy(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const name = url.protocol === "https:" ? "https_proxy" : "http_proxy";
  const variable = env[name] ? name : name.toUpperCase();
  const proxy = env[variable]?.trim();
  const exemptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (!proxy || THIS_MACHINE.test(url.hostname) || exemptions.some((each) => exempts(each, url)))
    return undefined;
  return parseHttpUrl(proxy.includes("://") ? proxy : `http://${proxy}`, variable);
}

function exempts(exemption: string, { hostname, port, protocol }: URL): boolean {
  const suffix = `.${exemption.replace(/^\*?\./, "")}`;
  const places = [`.${hostname}`, `.${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
  return exemption === "*" || (exemption !== "" && places.some((place) => place.endsWith(suffix)));
}

function parseHttpUrl(text: string, setting: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new TetherError(
    `${setting} is not a web address. Write it as http://HOST:PORT/PATH or https://HOST/PATH.`,
  );
}
