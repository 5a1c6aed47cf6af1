// Having a lockfile made again. Only npm is asked: it can do so offline, from the manifests alone, and with none of
// the repository's code or settings run.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { records } from "../../system/git/git.ts";
import { run } from "../../system/subprocess.ts";
import type { Repository } from "../git/repository.ts";
import { readBlob } from "../git/trees.ts";
import type { Sides } from "./git-merge.ts";
import { mergeJson } from "./json.ts";

const NPM_LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json"];
const NPM_INSTALL = [
  ...["install", "--package-lock-only", "--offline", "--ignore-scripts", "--git=false"],
  ...["--no-audit", "--no-fund", "--no-update-notifier"],
];

/** The lockfile at `path` for the manifests in `tree`, with the versions that both sides chose. Undefined if npm fails. */
export async function remakeLockfile(
  repo: Repository,
  tree: string,
  path: string,
  contents: Sides<Buffer>,
): Promise<Buffer | undefined> {
  if (!NPM_LOCKFILES.includes(basename(path))) return undefined;
  const files = records(await repo.output(["ls-tree", "-r", "-z", "--name-only", tree]));
  const manifests = files.filter(
    (file) => basename(file) === "package.json" && !file.split("/").includes(".."),
  );
  if (!manifests.includes(join(dirname(path), "package.json"))) return undefined;

  // Outside the repository, where npm finds no project above this one.
  const folder = mkdtempSync(join(tmpdir(), "tether-"));
  try {
    for (const manifest of manifests) {
      mkdirSync(dirname(join(folder, manifest)), { recursive: true });
      writeFileSync(join(folder, manifest), await readBlob(repo, `${tree}:${manifest}`));
    }
    const lockfile = join(folder, path);
    writeFileSync(lockfile, mergeJson(contents) ?? contents.ours);
    const npm = run({ file: "npm", args: NPM_INSTALL }, { cwd: dirname(lockfile), timeoutMs: 60_000 });
    return (await npm.catch(() => undefined))?.code === 0 ? readFileSync(lockfile) : undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
