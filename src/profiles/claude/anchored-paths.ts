// Some paths in a settings file are relative to that file. The user's `--settings` are passed on in a
// copy elsewhere, where a rule such as `Read(/secrets/**)` would silently stop denying anything.
import { resolve } from "node:path";

const RULE_FROM_THE_FILES_FOLDER = /^((?:Read|Edit|MultiEdit|Write|NotebookEdit|Glob|Grep)\()(?=\/[^/])/;

type Rewrite = (text: string) => string;

/** The same settings, with each path that depends on their `folder` made absolute. */
export function anchorPaths<T extends Record<string, unknown>>(settings: T, folder: string): T {
  // In a rule, an absolute path starts with two slashes, and is a .gitignore pattern.
  const folderInRule = `/${folder.replace(/[*?[\]\\]/g, "\\$&")}`.replace(/\/$/, "");
  const anchorRule: Rewrite = (rule) =>
    rule.replace(RULE_FROM_THE_FILES_FOLDER, (tool) => tool + folderInRule);
  const anchorPath: Rewrite = (path) => (/^[/~]/.test(path) ? path : resolve(folder, path));

  let anchored: unknown = settings;
  for (const list of ["allow", "ask", "deny"])
    anchored = rewriteAt(anchored, ["permissions", list], anchorRule);
  for (const list of ["allowRead", "denyRead", "allowWrite", "denyWrite"]) {
    anchored = rewriteAt(anchored, ["sandbox", "filesystem", list], anchorPath);
  }
  return rewriteAt(anchored, ["sandbox", "credentials", "files", "path"], anchorPath) as T;
}

/** Rewrites the strings at a key path, through lists. Anything of another shape is left for Claude Code to judge. */
function rewriteAt(value: unknown, keys: string[], rewrite: Rewrite): unknown {
  if (Array.isArray(value)) return value.map((item) => rewriteAt(item, keys, rewrite));
  const [key, ...rest] = keys;
  if (key === undefined) return typeof value === "string" ? rewrite(value) : value;
  if (typeof value !== "object" || value === null || !(key in value)) return value;
  return { ...value, [key]: rewriteAt(Reflect.get(value, key), rest, rewrite) };
}
