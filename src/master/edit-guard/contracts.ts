// Who relies on a symbol whose signature has changed.
import { basename, dirname, extname, join } from "node:path";
import { claimedFiles } from "../../core/claim.ts";
import { symbolsOverlap } from "../../core/collision.ts";
import type { Trace } from "../../core/footprint.ts";
import { claimsOf, type Intent, isGranted } from "../../core/intent.ts";
import { listSome } from "../../core/text.ts";
import { readContent } from "../../system/files.ts";

const MOST_FILES_READ = 50;
const MAX_FILE_BYTES = 1024 * 1024;
/** Their files see one another's names with no import. */
const SHARE_A_PACKAGE = [".go", ".java"];

export interface BrokenContract {
  user: string;
  evidence: string;
}

export function findBrokenContracts(author: Intent, traces: Trace[], intents: Intent[]): BrokenContract[] {
  const breaking = traces.filter(({ brokenContracts }) => brokenContracts.length > 0);
  if (breaking.length === 0) return [];
  return intents
    .filter((user) => isGranted(user) && user.session !== author.session)
    .flatMap((user) => {
      const uses = usageOf(user);
      return breaking.flatMap(({ path, brokenContracts, claims }) => {
        const used = brokenContracts.filter((symbol) => uses(path, symbol));
        const isRemoved = (name: string): boolean =>
          claims.some(({ action, symbol }) => action === "remove" && symbol === name);
        const told = (verb: string, symbols: string[]): BrokenContract[] => {
          const targets = symbols.map((symbol) => `${path}#${symbol}`);
          return targets.length > 0 ? [{ user: user.id, evidence: `${verb} ${listSome(targets, 3)}` }] : [];
        };
        const changed = used.filter((symbol) => !isRemoved(symbol));
        return [
          ...told("has removed", used.filter(isRemoved)),
          ...told("has changed the signature of", changed),
        ];
      });
    });
}

/** An intent uses what its plan says it does, and what the files that it works on refer to. */
function usageOf(user: Intent): (path: string, symbol: string) => boolean {
  const files = claimedFiles(claimsOf(user))
    .slice(0, MOST_FILES_READ)
    .map((file) => {
      const content = readContent(join(user.worktree, file), MAX_FILE_BYTES);
      return { file, words: new Set(Buffer.isBuffer(content) ? wordsOf(content.toString()) : []) };
    });
  return (path, symbol) =>
    user.claims.some(
      (claim) =>
        claim.action === "use" &&
        (claim.path ?? path) === path &&
        (!claim.symbol || symbolsOverlap(claim.symbol, symbol)),
    ) ||
    files.some(
      ({ file, words }) =>
        file !== path && words.has(symbol.split(".").at(-1) ?? "") && canSee(file, words, path),
    );
}

function canSee(file: string, words: Set<string>, definingFile: string): boolean {
  const extension = extname(definingFile);
  const sharesPackage = SHARE_A_PACKAGE.includes(extension);
  if (sharesPackage && dirname(file) === dirname(definingFile)) return true;
  const stem = basename(definingFile, extension);
  const isNamedByFolder = extension === ".go" || ["index", "mod", "__init__"].includes(stem);
  return wordsOf(isNamedByFolder ? basename(dirname(definingFile)) : stem).every((word) => words.has(word));
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
}
