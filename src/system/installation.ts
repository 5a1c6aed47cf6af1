import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, TetherError } from "../core/errors.ts";
import { ancestorsOf } from "./paths.ts";

function findManifest(): string {
  const here = dirname(fileURLToPath(import.meta.url));
  const found = ancestorsOf(here)
    .map((folder) => join(folder, "package.json"))
    .find(existsSync);
  if (!found) throw new TetherError(`tether's package.json is missing above ${here}. Reinstall tether.`);
  return realpathSync(found);
}

const manifest = findManifest();
const packageRoot = dirname(manifest);

export const launcherPath: string = join(packageRoot, "bin", "tether.cjs");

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
