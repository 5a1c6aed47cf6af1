// Whether new code uses what the base branch has removed or re-signed. Such code merges, and then does not work.
import { basename, dirname, extname, join } from "node:path";
import { unique, wordsOf } from "../../core/text.ts";
import type { Edit } from "../../intents/change.ts";
import { splitLines } from "../../intents/line-diff.ts";
import { isBuiltIn, lastPart } from "../../registry/claims/names.ts";
import { isCode, isParsedCode } from "../../registry/parsing/grammars.ts";
import { fileStamp } from "../../system/files.ts";
import { git, records } from "../../system/git/git.ts";
import { canSee } from "../edits/usage.ts";
import { type BaseChanges, type FileChanges, readText } from "./base-changes.ts";

export const MOST_FILES_PARSED = 50;
export const MOST_FILES_SEARCHED = 300;
const CONSTRUCTOR = /\.(?:constructor|__init__|initialize|__construct)$/;
/** A name of several words, which is seldom the same by chance. */
const DISTINCTIVE = /\p{Ll}\p{Lu}|\p{L}_\p{L}/u;
const DOTTED = /(?<![\w$.])[\w$]+\.[\w$]+/g;
const IMPORT = /\b(?:import|require|require_relative|from|use|include)\b/;
const COMMENT = /^\s*(?:\/\/|\/\*|\*\s|#\s)/;

/** A file, with the lines that are new in it. */
interface NewCode {
  path: string;
  text: string;
  lines: string[];
}

/** Evidence that these edits, or the files that have been `written`, use something broken. */
export async function findBrokenUse(
  base: BaseChanges,
  edits: Edit[],
  written: string[],
): Promise<string | undefined> {
  for (const { path, before, after } of edits.filter((edit) => isCode(edit.path))) {
    const [was = "", text = ""] = [before, after].map(
      (file) => (file && file !== "unknown" && readText(file)) || "",
    );
    const broken = await brokenUseIn(base, newCode(path, was, text));
    if (broken) return `${broken}, which this edit uses`;
  }
  // The uses that a file had before are the base's own to mend.
  for (const [path, was] of await base.textsAt("fork", written.filter(isCode).slice(-MOST_FILES_SEARCHED))) {
    const file = join(base.worktree, path);
    const broken = await base.remember(`uses ${path}`, fileStamp(file), () =>
      brokenUseIn(base, newCode(path, was, readText(file) ?? "")),
    );
    if (broken) return `${broken}, which ${path} uses`;
  }
  return undefined;
}

export function describeBreak(
  path: string,
  { symbol, contract }: FileChanges["brokenContracts"][number],
): string {
  return `${contract === null ? "has removed" : "has changed the signature of"} ${path}#${symbol}`;
}

/** The word by which code refers to a symbol. A constructor goes by its class's. */
export function nameOf(symbol: string): string {
  return lastPart(symbol.replace(CONSTRUCTOR, ""));
}

async function brokenUseIn(base: BaseChanges, code: NewCode): Promise<string | undefined> {
  const used = new Set(
    wordsOf(code.lines.join("\n").replace(DOTTED, (name) => (isBuiltIn(name) ? "" : name))),
  );
  if (used.size === 0) return undefined;
  const words = new Set(wordsOf(code.text));
  const changed = await base.remember("code", "", async () =>
    [...base.files].flatMap(([path, { before }]) => (before && isCode(path) ? path : [])),
  );
  const visible = changed.filter((path) => path === code.path || canSee(code.path, words, path));
  for (const path of visible.filter((each) => base.claimOn(each).action === "remove")) {
    if (code.lines.some((line) => imports(line, code.path, path)) && (await base.lacks(path)))
      return `has removed ${path}`;
  }

  // Code also reaches a symbol through another module's exports, or through an object that it is handed.
  const distinctive = [...used].filter((word) => DISTINCTIVE.test(word));
  const searched = (paths: string[]): string[] => paths.filter(isParsedCode).slice(0, MOST_FILES_SEARCHED);
  const inFolders = changed.filter((path) => canSee(code.path, words, join(dirname(path), "index")));
  const candidates = unique([
    ...(await base.thoseMentioning("fork", searched(unique([...visible, ...inFolders])), [...used])),
    ...(await base.thoseMentioning("fork", searched(changed), distinctive)),
  ]);
  for (const path of candidates.slice(0, MOST_FILES_PARSED)) {
    for (const broken of (await base.changesTo(path)).brokenContracts) {
      const name = nameOf(broken.symbol);
      if (!used.has(name) || (path !== code.path && (await defines(base, code.path, code.text, name))))
        continue;
      const isMeant =
        visible.includes(path) ||
        ((distinctive.includes(name) || isImported(code, name)) &&
          (await isOnlyDefinition(base, path, name)));
      if (isMeant && (await base.lacks(path, broken.symbol))) return describeBreak(path, broken);
    }
  }
  return undefined;
}

function newCode(path: string, before: string, text: string): NewCode {
  const counts = new Map<string, number>();
  for (const line of splitLines(before)) counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1);
  const isNew = (line: string): boolean => {
    const left = counts.get(line.trim()) ?? 0;
    counts.set(line.trim(), left - 1);
    return left <= 0;
  };
  return { path, text, lines: splitLines(text).filter((line) => isNew(line) && !COMMENT.test(line)) };
}

/** Whether a line of `file` imports `module`. A relative path must lead there; of any other, the name has to do. */
function imports(line: string, file: string, module: string): boolean {
  if (!IMPORT.test(line)) return false;
  const bare = (path: string): string => path.replace(/\.\w+$/, "").replace(/\/(?:index|mod|__init__)$/, "");
  const relative = /["'](\.\.?\/[^"']*)["']/.exec(line)?.[1];
  if (relative) return bare(join(dirname(file), relative)) === bare(module);
  return (
    extname(file) === extname(module) && line.split(/[^\p{L}\p{N}_-]+/u).includes(basename(bare(module)))
  );
}

function isImported({ text }: NewCode, name: string): boolean {
  return splitLines(text).some((line) => IMPORT.test(line) && wordsOf(line).includes(name));
}

/** Whether a file has a definition of its own by this name, at the top level unless `anywhere`. */
async function defines(
  { parts }: BaseChanges,
  path: string,
  text: string,
  name: string,
  anywhere = false,
): Promise<boolean> {
  const lines = splitLines(text);
  return (await parts.registry.outline(path, text)).some(
    ({ symbol, firstLine, lastLine }) =>
      (anywhere ? lastPart(symbol) : symbol) === name &&
      !(firstLine === lastLine && IMPORT.test(lines[firstLine - 1] ?? "")),
  );
}

/** Whether no other committed file of the worktree defines this name. */
function isOnlyDefinition(base: BaseChanges, path: string, name: string): Promise<boolean> {
  return base.remember(`only ${path}#${name}`, "", async () => {
    const search = ["grep", "--no-color", "--no-recurse-submodules", "-lzIwF", "-e", name];
    const others = records((await git(base.worktree, search)).stdout).filter(
      (file) => file !== path && isParsedCode(file),
    );
    for (const file of others.slice(0, MOST_FILES_PARSED)) {
      if (await defines(base, file, readText(join(base.worktree, file)) ?? "", name, true)) return false;
    }
    return true;
  });
}
