// A checkout's JavaScript projects: the sets of packages that one install serves.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { digestOf } from "../../../core/digest.ts";
import { names, unique } from "../../../core/text.ts";
import { readContent, readJsonFile } from "../../../system/files.ts";
import { gitOutput, records } from "../../../system/git/git.ts";
import { ancestorsOf } from "../../../system/paths.ts";

const MANIFEST = "package.json";
const LOCKFILES = names("package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb");

const rangesSchema = z.record(z.string(), z.unknown()).optional().catch(undefined);
const manifestSchema = z.object({
  dependencies: rangesSchema,
  devDependencies: rangesSchema,
  optionalDependencies: rangesSchema,
  peerDependencies: rangesSchema,
  overrides: z.unknown().optional(),
  resolutions: z.unknown().optional(),
  pnpm: z.unknown().optional(),
  workspaces: z.unknown().optional(),
});
const versionSchema = z.object({ version: z.string().optional() });
const npmLockSchema = z.object({ packages: z.record(z.string(), versionSchema) });

export interface Project {
  /** Its top folder, relative to the checkout. */
  folder: string;
  /** The folders that have a manifest. */
  packages: string[];
  /** The committed lockfiles. */
  lockfiles: string[];
  /** What decides what is installed: its `keyOf` in this checkout. */
  key: string;
}

export async function listProjects(root: string): Promise<Project[]> {
  const patterns = [MANIFEST, ...LOCKFILES].map((name) => `:(glob)**/${name}`);
  const files = new Set(records(await gitOutput(root, ["ls-files", "-z", "--", ...patterns])));
  const packages = [...files]
    .filter((file) => file.endsWith(MANIFEST) && !file.split("/").includes("node_modules"))
    .map(dirname);
  const lockfilesIn = (folder: string): string[] =>
    LOCKFILES.map((name) => join(folder, name)).filter((file) => files.has(file));
  const tops = new Set(
    packages.filter(
      (folder) =>
        lockfilesIn(folder).length > 0 ||
        existsSync(join(root, folder, "pnpm-workspace.yaml")) ||
        manifestIn(root, folder)?.workspaces !== undefined,
    ),
  );
  const topOf = (folder: string): string => ancestorsOf(folder).find((each) => tops.has(each)) ?? folder;
  return unique(packages.map(topOf)).map((folder) => {
    const project = {
      folder,
      packages: packages.filter((each) => topOf(each) === folder),
      lockfiles: lockfilesIn(folder),
    };
    return { ...project, key: keyOf(project, root) };
  });
}

/** A digest of the project's lockfiles in a checkout or, if it has none, of the dependencies in its manifests. */
export function keyOf({ packages, lockfiles }: Omit<Project, "key">, root: string): string {
  return digestOf(
    lockfiles.length > 0
      ? lockfiles.map((file) => readContent(join(root, file), Number.POSITIVE_INFINITY)?.toString("latin1"))
      : packages.map((folder) => manifestIn(root, folder)),
  );
}

/**
 * The project's direct dependencies that a checkout has not installed, or not at the version in npm's lockfile.
 * A checkout's lockfile changes with a pull or a landing, and its node_modules does not.
 */
export function missingDependencies({ folder, packages }: Project, root: string): string[] {
  const locked = readJsonFile(join(root, folder, "package-lock.json"), npmLockSchema)?.packages ?? {};
  const isInstalled = (name: string, dependent: string): boolean => {
    const places = ancestorsOf(dependent).map((each) => join(each, "node_modules", name));
    const place = places.find((each) => existsSync(join(root, each)));
    if (!place) return false;
    const version = locked[folder === "." ? place : place.slice(folder.length + 1)]?.version;
    return !version || version === readJsonFile(join(root, place, MANIFEST), versionSchema)?.version;
  };
  // A package with no node_modules of its own may be a fixture or an example, which no install serves.
  const installed = packages.filter(
    (each) => each === folder || existsSync(join(root, each, "node_modules")),
  );
  return unique(
    installed.flatMap((each) => {
      const { dependencies, devDependencies } = manifestIn(root, each) ?? {};
      return Object.keys({ ...dependencies, ...devDependencies }).filter((name) => !isInstalled(name, each));
    }),
  );
}

function manifestIn(root: string, folder: string): z.infer<typeof manifestSchema> | undefined {
  return readJsonFile(join(root, folder, MANIFEST), manifestSchema);
}
