// The patterns of .gitignore and .gitattributes files.
import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";

export interface PathRule {
  matches(path: string, isFolder: boolean): boolean;
  /** False for a rule that takes an earlier one back. */
  excludes: boolean;
}

const NOT_OUR_CODE = /^([-!]?)linguist-(?:generated|vendored)(?:=(\w+))?$/;

export function isExcluded(rules: readonly PathRule[], path: string, isFolder = false): boolean {
  return rules.findLast((rule) => rule.matches(path, isFolder))?.excludes ?? false;
}

export function ignoreRules(root: string, file: string): PathRule[] {
  return linesOf(root, file).map((line) => ({
    matches: matcher(posix.dirname(file), line.replace(/^!/, "")),
    excludes: !line.startsWith("!"),
  }));
}

/** The rules that exclude what is marked `linguist-generated` or `linguist-vendored`. */
export function attributeRules(root: string, file: string): PathRule[] {
  return linesOf(root, file).flatMap((line) => {
    const [pattern = "", ...attributes] = line.split(/\s+/);
    const marks = attributes.map((attribute) => NOT_OUR_CODE.exec(attribute)).filter((mark) => mark !== null);
    const excludes = marks.some(([, unset, value]) => !unset && value !== "false");
    return marks.length > 0 ? [{ matches: matcher(posix.dirname(file), pattern), excludes }] : [];
  });
}

function matcher(folder: string, pattern: string): PathRule["matches"] {
  const bare = pattern.replace(/^\/|\/$/g, "").replace(/\/\*\*$/, "/**/*");
  if (!bare) return () => false;
  const glob = pattern.slice(0, -1).includes("/") ? bare : `**/${bare}`;
  const matches = picomatch(glob, { dot: true, nonegate: true, nobrace: true, noextglob: true });
  const prefix = folder === "." ? "" : `${folder}/`;
  return (path, isFolder) =>
    (isFolder || !pattern.endsWith("/")) && path.startsWith(prefix) && matches(path.slice(prefix.length));
}

function linesOf(root: string, file: string): string[] {
  try {
    if (!statSync(join(root, file)).isFile()) return [];
    const lines = readFileSync(join(root, file), "utf8").split("\n");
    return lines.map((line) => line.trim()).filter((line) => /^[^#].{0,1000}$/.test(line));
  } catch {
    return [];
  }
}
