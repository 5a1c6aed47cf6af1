import { posix } from "node:path";
import { nameSet } from "../core/text.ts";
import { isParsedCode } from "./parsing/grammars.ts";

/** Folders that say how a project is laid out, not what its code is about. */
const LAYOUT_FOLDERS = nameSet(". src lib source app apps packages crates pkg internal");
const JVM_LAYOUT = /(?:^|\/)src\/main\/(?:java|kotlin|scala)(?:\/(?:com|org|net|io)\/[^/]+)?/;
/** Files that stand for their folder. */
const ENTRY_FILES = nameSet("index __init__ mod");

/** A concept's name: `auth.SessionStore` for a symbol or any of its members, and `auth.store.ts` for a file. */
export function conceptName(path: string, symbol?: string): string {
  return `${domainOf(path)}.${symbol ? ownerOf(symbol) : posix.basename(path)}`;
}

/** A file's domain: `auth` for `src/auth/store.ts`. Code with no such folder is its own: `reply` for `lib/reply.js`. */
export function domainOf(path: string): string {
  const folders = posix.dirname(path).replace(JVM_LAYOUT, "").split("/");
  const domain = folders.filter((folder) => folder && !LAYOUT_FOLDERS.has(folder)).join(".");
  const name = isParsedCode(path) ? fileName(posix.basename(path)) : undefined;
  return domain.replace(/^\./, "") || (name && !ENTRY_FILES.has(name) ? name : "root");
}

/** A symbol's outermost part: `Reply` for `Reply.send`. */
export function ownerOf(symbol: string): string {
  return symbol.split(".", 1)[0] ?? symbol;
}

/** The symbol of a JavaScript or TypeScript file's anonymous default export: `logFile` in `lib/log-file.js`. */
export function defaultExportName(path: string): string | undefined {
  if (!/\.(?:[cm]?[jt]sx?|vue|svelte)$/i.test(path)) return undefined;
  const [first = "default", ...rest] = fileName(path).match(/[\p{L}\p{N}_$]+/gu) ?? [];
  const capitalised = rest.map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  return [first.replace(/^(?=\p{N})/u, "_"), ...capitalised].join("");
}

/** What people call a file: `reply` for `lib/reply.test.js` and for `reply/index.js`. */
export function fileName(path: string): string {
  const stem = posix.basename(path).replace(/(?<=.)\..*/, "");
  return ENTRY_FILES.has(stem) && path.includes("/") ? posix.basename(posix.dirname(path)) : stem;
}
