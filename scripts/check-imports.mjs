// Fails if a folder of src imports from one above it. Usage: check-imports.mjs [SOURCE_FOLDER]
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const TOP_TO_BOTTOM = [
  "cli",
  "library",
  "shim",
  "dashboard",
  "harness",
  "profiles",
  "session",
  "master",
  "memory",
  "gates",
  "registry",
  "model",
  "store",
  "system",
  "core",
];
// A pattern, not a bundler's graph: that would drop imports of types, which count too.
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*["'](\.[^"']*)["']/g;

const source = process.argv[2] ?? "src";
const depth = (file) => TOP_TO_BOTTOM.indexOf(file.split(sep)[0]);

function faultsIn(file) {
  if (depth(file) === -1) return [`${file} is in no known layer; add its folder to this script`];
  return [...readFileSync(join(source, file), "utf8").matchAll(RELATIVE_IMPORT)]
    .map(([, specifier]) => join(dirname(file), specifier))
    .filter((imported) => depth(imported) < depth(file))
    .map((imported) => `${file} imports ${imported}, which is above it`);
}

const files = readdirSync(source, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const faults = files.flatMap(faultsIn);
console.log(faults.join("\n") || `Imports point down in all ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
