// One id for a repository, however a clone spells its remote.
import { printable } from "../../core/text.ts";

export const MAX_REPOSITORY_ID = 300;

const HOST = String.raw`(?<host>\[[\da-f:.]+\]|[\p{L}\p{N}_][\p{L}\p{N}_.-]*)`;
// A path may not hold `@`: what comes before it could be a password with an unescaped `/`.
const URL_FORM = new RegExp(
  String.raw`^[a-z][a-z\d+.-]*://(?:[^/]*@)?${HOST}(?::\d*)?/(?<path>[^@]*)$`,
  "iu",
);
const SCP_FORM = new RegExp(`^(?:[^/:]*@)?${HOST}:(?![:]|//)(?<path>[^@]*)$`, "iu");
/** Other names of the big hosts: ssh on port 443, and the usual alias for a second account. */
const BIG_HOST = /^(?:ssh\.|altssh\.|www\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:[-_][\w-]+)?$/;
const AZURE_HOST = /^(?:ssh\.)?dev\.azure\.com$|^(?:vs-ssh|(?<organisation>[^.]+))\.visualstudio\.com$/;

/**
 * A remote's id: `host/path` in lower case, or an absolute path. Undefined if the remote cannot be told from its
 * credentials, or is too long. The port is dropped, as ssh and https never share one.
 */
export function normaliseRemote(remote: string): string | undefined {
  const text = remote.trim();
  const id = /^(?:\/|file:\/\/)/i.test(text) ? localId(text) : hostedId(text);
  return id && isRepositoryId(id) ? id : undefined;
}

/** An id as a user gives it, which may be written as a remote. Empty if that remote has no id. */
export function normaliseId(id: string): string {
  return /:\/\/|^[^@]*@[^:]*:/.test(id) ? (normaliseRemote(id) ?? "") : id;
}

export function isRepositoryId(text: string): boolean {
  return text !== "" && text.length <= MAX_REPOSITORY_ID && printable(text) === text;
}

/** Whether a remote is a path. As in git, it is one if no colon comes before the first slash. */
export function isLocalPath(remote: string): boolean {
  return !/^[^/]*:/.test(remote);
}

function localId(remote: string): string | undefined {
  const path = remote.startsWith("/") ? remote : /^file:\/\/[^/]*(\/[^@]*)$/i.exec(remote)?.[1];
  const segments = segmentsOf(path === remote ? path : unescaped(path ?? ""));
  return segments.length > 0 ? `/${segments.join("/")}` : undefined;
}

function hostedId(remote: string): string | undefined {
  const { host: written, path } = (URL_FORM.exec(remote) ?? SCP_FORM.exec(remote))?.groups ?? {};
  if (written === undefined || path === undefined) return undefined;
  const host = canonicalHost(written);
  const segments = segmentsOf(unescaped(path.replace(/[?#;].*/s, "")).toLowerCase());
  if (!host || segments.length === 0) return undefined;
  if (AZURE_HOST.test(host)) return ["dev.azure.com", ...azurePath(host, segments)].join("/");
  // Bitbucket Server has `/scm/` before PROJECT/REPOSITORY over https, perhaps under a folder, and not over ssh.
  const isUnderScm = segments.length <= 4 && segments.at(-3) === "scm";
  return [host, ...(isUnderScm ? segments.slice(-2) : segments)].join("/");
}

function canonicalHost(written: string): string | undefined {
  const url = `https://${written}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, "").replace(BIG_HOST, "$1") : undefined;
}

/** ORGANISATION/PROJECT/REPOSITORY. Over https, a project that is named as its repository may be left out. */
function azurePath(host: string, segments: string[]): string[] {
  const inHost = AZURE_HOST.exec(host)?.groups?.organisation;
  const named = segments.filter(
    (segment) => !/^(?:_git|_ssh|_optimized|_full|defaultcollection)$/.test(segment),
  );
  const path = inHost
    ? [inHost, ...named]
    : named.slice(host !== "dev.azure.com" && named[0] === "v3" ? 1 : 0);
  return path.length === 2 ? [...path, ...path.slice(1)] : path;
}

function segmentsOf(path: string): string[] {
  const meaningful = (text: string): string[] =>
    text.split("/").filter((each) => each !== "" && each !== ".");
  const segments = meaningful(
    meaningful(path)
      .join("/")
      .replace(/\.git$/, ""),
  );
  return segments[0] === "~" ? segments.slice(1) : segments;
}

function unescaped(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
