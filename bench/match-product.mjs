// Compiles the matcher afresh for the benchmarks, and gives them their common ground.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { bundle } from "../scripts/compile.mjs";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));

/** Removed at exit. */
export const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tether-match-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

export const log = { info() {}, warn: (details, message) => console.error(message, JSON.stringify(details)) };

/** Imports these modules of `src` as one. */
export async function importProduct(modules) {
  const entry = join(scratch, "entry.mjs");
  const exports = modules.map((path) => `export * from ${JSON.stringify(join(PROJECT, "src", path))};`);
  fs.writeFileSync(entry, exports.join("\n"));
  // The program finds its dependencies through the nearest package.json.
  fs.symlinkSync(join(PROJECT, "package.json"), join(scratch, "package.json"));
  await bundle({ product: entry }, join(scratch, "dist"));
  return import(pathToFileURL(join(scratch, "dist/product.js")).href);
}

/** `npm run` starts in the project's folder, not the user's. */
export function userPath(path) {
  const absolute = resolve(process.env.INIT_CWD ?? ".", path);
  if (!fs.existsSync(absolute)) fail(`${absolute} does not exist.`);
  return fs.realpathSync(absolute);
}

export function parseJsonLines(text, source) {
  return text.split("\n").flatMap((line, index) => {
    try {
      // trim() also takes a BOM and a carriage return.
      return line.trim() ? [{ ...JSON.parse(line.trim()) }] : [];
    } catch {
      return fail(`line ${index + 1} of ${source} is not JSON.`);
    }
  });
}

/** A history file is oldest first, and the product's history newest first. */
export function readCommits(path) {
  return parseJsonLines(fs.readFileSync(path, "utf8"), path)
    .map(({ summary = "", steps = [], files = [] }) => ({ summary, body: steps.join("\n"), files }))
    .reverse();
}

export function contextOf(tree) {
  return { worktree: tree, cwd: tree, editsAreSeen: true, sharedFiles: [], concepts: [] };
}

/** The scorer's lines for these readings, by id, and these pairs of ids. */
export function predictionsOf({ findPlanOverlaps, likeness }, readings, pairs) {
  const stakeOf = ({ claims, gist }) => ({ claims, gists: [gist] });
  return [
    ...[...readings].map(([id, { gist }]) => ({ id, files: gist.files.map(({ path }) => path) })),
    ...pairs.map(({ a, b }) => {
      const [earlier, later] = [a, b].map(
        (id) => readings.get(id) ?? fail(`a pair names ${id}, which is no plan.`),
      );
      const overlaps = findPlanOverlaps(stakeOf(later), stakeOf(earlier));
      const hold = overlaps.some(({ severity }) => severity === "hold");
      return { a, b, score: likeness(later.gist, earlier.gist), hold };
    }),
  ];
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
