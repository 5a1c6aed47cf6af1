// Where tether's own files and dependencies are installed.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, TetherError } from "../core/errors.ts";
import { shellQuote } from "../core/text.ts";
import { ancestorsOf } from "./paths.ts";

const here = dirname(fileURLToPath(import.meta.url));

function findManifest(): string {
  const found = ancestorsOf(here)
    .map((folder) => join(folder, "package.json"))
    .find(existsSync);
  if (!found) throw new TetherError(`tether's package.json is missing above ${here}. Reinstall tether.`);
  return realpathSync(found);
}

const manifest = findManifest();
const packageRoot = dirname(manifest);

export const launcherPath: string = join(packageRoot, "bin", "tether.cjs");

/** The path of another entry of the compiled program. Tests run from the source, and use the last build's. */
export function compiledFile(name: string): string {
  return join(import.meta.url.endsWith(".ts") ? join(packageRoot, "dist") : here, name);
}

/** A file that a dependency ships, such as a grammar. */
export function dependencyFile(specifier: string): string {
  return createRequire(manifest).resolve(specifier);
}

export function tetherVersion(): string {
  return versionIn(manifest);
}

/** How to get the dependencies that suit this Node. Only a clone has the script. */
export function reinstallAdvice(): string {
  const setUp = join(packageRoot, "scripts", "set-up.sh");
  return existsSync(setUp)
    ? `Run \`sh ${shellQuote(setUp)}\`.`
    : "Install tether again with npm, from its git URL or tarball. If pnpm installed it, run `pnpm remove -g tether-agents` first.";
}

/**
 * Loads a native module, or says how to build it. `buildCommand` runs in the module's own folder: `npm rebuild` would
 * not find it in pnpm's layout, and does nothing for a module whose install script is blocked or absent.
 */
export function loadNative<T>(
  name: string,
  load: (require: NodeJS.Require) => T,
  buildCommand = "npm exec -c 'node-gyp rebuild'",
): T {
  const folder = dependencyFolder(name);
  try {
    return load(createRequire(manifest));
  } catch (error) {
    const cause = messageOf(error).split("\n")[0];
    throw new TetherError(
      `the native module ${name} does not load on Node ${process.versions.node} (${cause}).\n` +
        `Build it, which needs python3, make and a C++ compiler:\n` +
        `  cd ${shellQuote(folder)} && ${buildCommand}`,
    );
  }
}

export function dependencyVersion(name: string): string {
  return versionIn(join(dependencyFolder(name), "package.json"));
}

function dependencyFolder(name: string): string {
  try {
    return dirname(dependencyFile(`${name}/package.json`));
  } catch {
    throw new TetherError(`tether's dependency ${name} is not installed. ${reinstallAdvice()}`);
  }
}

function versionIn(packageManifest: string): string {
  return (JSON.parse(readFileSync(packageManifest, "utf8")) as { version: string }).version;
}
