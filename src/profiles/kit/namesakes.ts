// Tells an agent from other programs of its name. It runs none of them.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { type Command, findExecutable, interpreterOf, realPathOf } from "../../system/executable.ts";
import { ancestorsOf } from "../../system/paths.ts";

export interface AgentSigns {
  command: string;
  /** What the path and the name of its package, and a script that starts it, have in them. */
  mark: RegExp;
  /** The folder in which it keeps its user's state. */
  ownFolder(): string;
  /** Whether a binary that has no such mark is the agent. */
  isOwnBinary?(path: string): boolean;
}

/** Returns a profile's `isNamesake`. */
export function namesakeTest(signs: AgentSigns): (program: string, launcher: Command) => boolean {
  return (program, launcher) => {
    if ([program, ...launcher.args].some((word) => signs.mark.test(word))) return false;
    // `npx` looks in the project's packages first.
    const folders = /^(?:np[mx]|pnp[mx]|yarn|bunx?)$/.test(basename(launcher.file))
      ? ancestorsOf(process.cwd())
      : [];
    const installed = folders.map((folder) => resolve(folder, "node_modules/.bin", signs.command));
    return !leadsToAgent(installed.find(existsSync) ?? program, signs, new Set());
  };
}

function leadsToAgent(program: string, signs: AgentSigns, seen: Set<string>): boolean {
  const { command, mark } = signs;
  const [path] = realPathOf(program);
  if (!path || seen.has(path)) return false;
  seen.add(path);
  if (mark.test(path) || mark.test(packageBeside(path))) return true;
  // A version manager's shim does not say what it runs, so the agent's own folder has to.
  if (/\/(?:shims|\.volta\/bin)$/.test(dirname(findExecutable(program))))
    return existsSync(signs.ownFolder());
  if (!interpreterOf(path)) return signs.isOwnBinary?.(path) ?? false;

  const script = readFileSync(path, "utf8");
  const paths = script.match(
    new RegExp(`(?:~|\\$HOME|\\$\\{HOME\\})?/[^\\s"'=]*/${command}(?![^\\s"'])`, "g"),
  );
  const named = (paths ?? []).map((other) => other.replace(/^[^/]+/, homedir));
  return mark.test(script) || named.some((other) => leadsToAgent(other, signs, seen));
}

/** The name in the manifest that a standalone build has beside it. */
function packageBeside(path: string): string {
  const manifest = join(dirname(path), "package.json");
  return (existsSync(manifest) && /"name": *"([^"]*)"/.exec(readFileSync(manifest, "utf8"))?.[1]) || "";
}
