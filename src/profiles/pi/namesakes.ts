// Tells pi from other programs of that name, such as the one that prints digits. It runs none of them.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { type Command, findExecutable, interpreterOf, realPathOf } from "../../system/executable.ts";

/** What the package's path and manifest, and a script that starts it, have in them. */
const MARK = /pi-coding-agent|PI_CODING_AGENT|PI_MANAGED_INSTALL/;
const PATH_OF_A_PI = /(?:~|\$HOME|\$\{HOME\})?\/[^\s"'=]*\/pi(?![^\s"'])/g;

export function isNamesake(program: string, launcher: Command): boolean {
  if ([program, ...launcher.args].some((word) => MARK.test(word))) return false;
  // `npx pi` looks in the project's packages first.
  const installed = /^(?:np[mx]|pnp[mx]|yarn|bunx?)$/.test(basename(launcher.file))
    ? localBins(process.cwd())
    : [];
  return !leadsToPi(installed.find(existsSync) ?? program, new Set());
}

function leadsToPi(program: string, seen: Set<string>): boolean {
  const [path] = realPathOf(program);
  if (!path || seen.has(path)) return false;
  seen.add(path);
  // The standalone build has its manifest beside it.
  const manifest = join(dirname(path), "package.json");
  if (MARK.test(path) || (existsSync(manifest) && /"name": *"[^"]*pi-coding-agent"/.test(textOf(manifest))))
    return true;
  // A version manager's shim does not say what it runs, so pi's own folder has to.
  if (/\/(?:shims|\.volta\/bin)\/pi$/.test(findExecutable(program)))
    return existsSync(process.env.PI_CODING_AGENT_DIR ?? join(homedir(), ".pi/agent"));

  const script = interpreterOf(path) ? textOf(path) : "";
  const named = (script.match(PATH_OF_A_PI) ?? []).map((other) => other.replace(/^[^/]+/, homedir));
  return MARK.test(script) || named.some((other) => leadsToPi(other, seen));
}

function localBins(folder: string): string[] {
  const above = folder === dirname(folder) ? [] : localBins(dirname(folder));
  return [resolve(folder, "node_modules/.bin/pi"), ...above];
}

function textOf(path: string): string {
  return readFileSync(path, "utf8");
}
