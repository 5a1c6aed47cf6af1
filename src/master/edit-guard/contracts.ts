// Who relies on a symbol whose signature has changed.

import { basename, dirname, extname, join } from "node:path";
import { claimedFiles } from "../../core/claim.ts";
import { symbolsOverlap } from "../../core/collision.ts";
import type { Footprint } from "../../core/footprint.ts";
import { claimsOf, colleagueOf, type Intent, isGranted } from "../../core/intent.ts";
import { wordsOf } from "../../core/text.ts";
import { readContent } from "../../system/files.ts";
import { raiseAlert } from "../alerts.ts";
import type { Board } from "../board.ts";

const MOST_FILES_READ = 50;
const MOST_SYMBOLS_TOLD = 3;
const MAX_FILE_BYTES = 1024 * 1024;
/** Their files see one another's names with no import. */
const SHARE_A_PACKAGE = [".go", ".java"];

type Usage = (path: string, symbol: string) => boolean;
type Breach = Pick<Footprint, "path" | "brokenContracts">;

/** Tells everyone who uses what these writes have just broken. */
export function warnUsers(board: Board, author: Intent, writes: Breach[]): void {
  if (!writes.some(({ brokenContracts }) => brokenContracts.length > 0)) return;
  for (const user of board.live.filter((each) => isGranted(each) && each.session !== author.session)) {
    warn(board, author, writes, user, usageOf(user));
  }
}

/** Tells an intent that has come to use something of what was done to it before, where it cannot see. */
export function warnNewUser(board: Board, user: Intent): void {
  let uses: Usage | undefined;
  for (const author of board.counted.filter(({ session }) => session !== user.session)) {
    const breaches = author.footprints.filter(
      ({ worktree, brokenContracts }) => worktree !== user.worktree && brokenContracts.length > 0,
    );
    if (breaches.length === 0) continue;
    uses ??= usageOf(user);
    warn(board, author, breaches, user, uses);
  }
}

function warn(board: Board, author: Intent, breaches: Breach[], user: Intent, uses: Usage): void {
  for (const { path, brokenContracts } of breaches) {
    const used = brokenContracts.filter(({ symbol }) => uses(path, symbol)).slice(0, MOST_SYMBOLS_TOLD);
    for (const { symbol, contract } of used) {
      const evidence = `${contract === null ? "has removed" : "has changed the signature of"} ${path}#${symbol}`;
      raiseAlert(
        board,
        user.id,
        { ...colleagueOf(author), kind: "contract", evidence },
        `${evidence} ${contract}`,
      );
    }
  }
}

/** An intent uses what its plan says it does, and what the files that it works on refer to. */
function usageOf(user: Intent): Usage {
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
