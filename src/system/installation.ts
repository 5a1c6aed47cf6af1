import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, TetherError } from "../core/errors.ts";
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

/** Another entry of the compiled program. Tests run from the source, and use the last build's. */
export function compiledFile(name: string): string {
  return join(import.meta.url.endsWith(".ts") ? join(packageRoot, "dist") : here, name);
}

/** A file that a dependency ships, such as a grammar. */
export function dependencyFile(specifier: string): string {
  return createRequire(manifest).resolve(specifier);
}

export function tetherVersion(): string {
  return (JSON.parse(readFileSync(manifest, "utf8")) as { version: string }).version;
}

/** Native modules break when Node is upgraded or install scripts are blocked, so say how to mend them. */
export function loadNative<T>(name: string, load: (require: NodeJS.Require) => T): T {
  try {
    return load(createRequire(manifest));
  } catch (error) {
    const cause = messageOf(error).split("\n")[0];
    throw new TetherError(
      `the native module ${name} does not load on Node ${process.versions.node} (${cause}).\n` +
        `Rebuild it, which needs python3, make and a C++ compiler:\n` +
        `  cd ${packageRoot} && npm rebuild ${name} --ignore-scripts=false`,
    );
  }
}
