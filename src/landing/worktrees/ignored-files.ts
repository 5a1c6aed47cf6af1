// Which of a worktree's ignored files may be someone's work. Those that tools make again are not, and nor are those
// that readying put there, until they change.
import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { nameSet } from "../../core/text.ts";
import { fileStamp, readJsonFile, writePrivateFile } from "../../system/files.ts";
import { namesIn } from "../../system/folders.ts";
import { gitOutput, records } from "../../system/git/git.ts";
import { gitFolderOf } from "../../system/git/head.ts";

/** In the worktree's git folder: the stamp of each ignored file that readying wrote, by its path. */
const STAMPS = "tether-readied.json";

const MADE_BY_TOOLS = nameSet(`
  .tether node_modules bower_components .pnpm-store .pnp.cjs .pnp.loader.mjs install-state.gz unplugged .npm
  package-lock.json yarn.lock pnpm-lock.yaml bun.lock Cargo.lock Gemfile.lock composer.lock
  _build .build dist-newstyle Pods DerivedData CMakeFiles
  __generated__ storybook-static _site next-env.d.ts
  .next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo .turbo .nx .vite .parcel-cache .swc
  .cache .eslintcache .stylelintcache .sass-cache .gradle .dart_tool .stack-work .zig-cache zig-out
  coverage .coverage .nyc_output .tap htmlcov test-results playwright-report junit.xml
  __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .eggs .venv venv
  .DS_Store Thumbs.db`);
const BUILD_FILE =
  /^(?:package\.json|pyproject\.toml|setup\.py|CMakeLists\.txt|meson\.build|Makefile|build\.gradle(?:\.kts)?|pubspec\.yaml)$/;
/** Folders that people also fill by hand. Each is a tool's only beside that tool's own file. */
const MADE_BESIDE = new Map([
  ["build", BUILD_FILE],
  ["dist", BUILD_FILE],
  ["out", /^(?:tsconfig\.json|(?:next|forge)\.config\.\w+|foundry\.toml)$/],
  ["target", /^(?:Cargo\.toml|pom\.xml|build\.sbt|project\.clj)$/],
  ["bin", /\.(?:cs|fs|vb)proj$/],
  ["obj", /\.(?:cs|fs|vb)proj$/],
  ["vendor", /^(?:composer\.json|go\.mod|Gemfile)$/],
  ["deps", /^mix\.exs$/],
]);
/** What people leave at the top of such a folder, and builds seldom do: notes, scripts and data. */
const WRITTEN_BY_HAND =
  /^(?!.*(?:licen[cs]e|^(?:robots|modules)\.txt)).*\.(?:md|txt|rst|sh|py|sql|csv|tsv|ipynb|patch|diff|env|docx|xlsx)$/i;
const OUTPUT_PATH = [
  /\.(?:log|pid|tsbuildinfo|map|d\.[cm]?ts|lcov|py[co]|egg-info|class|[oa]|so|dylib)$/,
  /(?:^|\/)node_modules\/|^\.tether[/-]|^\.husky\/_(?:\/|$)|^\.opencode\/(?:package\.json|\.gitignore)$/,
];
/** What the TypeScript compiler leaves beside a script that it wrote, or wrote it from. */
const COMPILER_SIGNS = [".d.ts", ".js.map", ".ts"];
/** The files by which a cache, a Python environment and a CMake build show themselves, whatever their names. */
const TAGS = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

const stampsSchema = z.record(z.string(), z.string());

/** The files that may be someone's work, in and under these ignored paths of a worktree. */
export function ignoredWork(root: string, ignored: string[]): string[] {
  const readied = readStamps(root);
  return filesAmong(root, ignored).filter((file) => readied.get(file) !== fileStamp(join(root, file)));
}

/** Runs a step of readying, and notes the ignored files that it writes. What was work before it stays work. */
export async function notingIgnoredFiles<T>(root: string, step: () => Promise<T>): Promise<T> {
  const work = new Set(ignoredWork(root, await listIgnored(root)));
  try {
    return await step();
  } finally {
    const files = filesAmong(root, await listIgnored(root)).filter((file) => !work.has(file));
    const stamps = Object.fromEntries(files.map((file) => [file, fileStamp(join(root, file))]));
    writePrivateFile(join(gitFolderOf(root), STAMPS), JSON.stringify(stamps));
  }
}

function readStamps(root: string): Map<string, string> {
  return new Map(Object.entries(readJsonFile(join(gitFolderOf(root), STAMPS), stampsSchema) ?? {}));
}

async function listIgnored(root: string): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  return records(await gitOutput(root, args)).map((path) => path.replace(/\/$/, ""));
}

/** The files at and under these paths, without those that tools make. */
function filesAmong(root: string, paths: string[]): string[] {
  const walk = (path: string): string[] => {
    if (isMadeByTools(root, path)) return [];
    if (!lstatSync(join(root, path), { throwIfNoEntry: false })?.isDirectory()) return [path];
    if (TAGS.some((tag) => existsSync(join(root, path, tag)))) return [];
    if (isOutputFolder(root, path)) return handWrittenIn(root, path);
    return namesIn(join(root, path)).flatMap((name) => walk(join(path, name)));
  };
  return paths.flatMap(walk);
}

function isOutputFolder(root: string, folder: string): boolean {
  const toolsFile = MADE_BESIDE.get(basename(folder));
  return toolsFile !== undefined && namesIn(join(root, dirname(folder))).some((name) => toolsFile.test(name));
}

/** One that has a namesake beside the folder, as a README has, is taken for a build's copy. */
function handWrittenIn(root: string, folder: string): string[] {
  return namesIn(join(root, folder))
    .filter((name) => WRITTEN_BY_HAND.test(name) && !existsSync(join(root, dirname(folder), name)))
    .map((name) => join(folder, name));
}

function isMadeByTools(root: string, path: string): boolean {
  if (MADE_BY_TOOLS.has(basename(path)) || OUTPUT_PATH.some((pattern) => pattern.test(path))) return true;
  return (
    path.endsWith(".js") && COMPILER_SIGNS.some((sign) => existsSync(join(root, path.slice(0, -3) + sign)))
  );
}
