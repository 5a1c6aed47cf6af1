// On Linux a hidden file is covered by another. git must neither see that as a change nor commit it.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { realDestination } from "../paths.ts";
import type { Checkout } from "./git-rules.ts";
import { type AccessRule, covers } from "./rules.ts";

const STAND_IN_TEXT = "# Hidden by the sandbox. ";
const LARGEST_STAND_IN = 1024 * 1024;

// The filter answers with what the index holds. Comparing only size and time keeps `git reset --hard` from
// trying to replace the stand-in.
const CONFIG = `
[filter "hidden"]
  clean = git cat-file blob :0:%f
  smudge = cat
  required = true
[core]
  checkStat = minimal
  trustctime = false
`;

/** Stand-ins, kept in `folder`, for these files and for the git settings that make them pass for unchanged. */
export function standInRules(files: string[], checkouts: Checkout[], folder: string): AccessRule[] {
  const innermostFirst = checkouts.toSorted((one, other) => other.root.length - one.root.length);
  const patterns = new Map<string, string[]>();
  for (const file of files) {
    const checkout = innermostFirst.find(({ root }) => covers(root, file));
    if (!checkout || !existsSync(join(checkout.commonFolder, "config"))) continue;
    const pattern = `/${relative(checkout.root, file)}`
      .replace(/[\\*?[]/g, "\\$&")
      .replace(/[ \t\r\n]/g, "?");
    patterns.set(checkout.commonFolder, [...(patterns.get(checkout.commonFolder) ?? []), pattern]);
  }
  return [
    ...files.map((path): AccessRule => ({ path, access: "hidden", standIn: blankCopy(path, folder) })),
    ...[...patterns].flatMap(([gitFolder, lines]) => [
      extended(join(gitFolder, "config"), [CONFIG], folder),
      extended(join(gitFolder, "info/exclude"), lines, folder),
      extended(
        join(gitFolder, "info/attributes"),
        lines.map((line) => `${line} filter=hidden -text -ident !working-tree-encoding`),
        folder,
      ),
    ]),
  ];
}

/** A blank file of the same size, time and mode: git takes another size for a change without asking the filter. */
function blankCopy(file: string, folder: string): string {
  const { size, mtime, mode } = statSync(file);
  const copy = join(folder, digest(JSON.stringify([file, size, mtime, mode])));
  if (existsSync(copy)) return copy;
  const length = Math.min(size, LARGEST_STAND_IN);
  const content = length === 0 ? "" : `${STAND_IN_TEXT.padEnd(length).slice(0, length - 1)}\n`;
  writeFileSync(copy, content, { mode: (mode & 0o100) | 0o600 });
  utimesSync(copy, mtime, mtime);
  return copy;
}

function extended(file: string, lines: string[], folder: string): AccessRule {
  const original = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const content = Buffer.concat([original, Buffer.from(`\n${lines.join("\n")}\n`)]);
  const standIn = join(folder, digest(content));
  if (!existsSync(standIn)) writeFileSync(standIn, content);
  const why = "it is one of git's settings";
  return { path: realDestination(file), access: "read", why, standIn, placeholder: { content: "" } };
}

function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}
