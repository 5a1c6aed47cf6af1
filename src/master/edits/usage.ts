import { basename, dirname, extname, join } from "node:path";
import { memoizeByObject } from "../../core/memoize-by-object.ts";
import { wordsOf } from "../../core/text.ts";
import { claimedFiles } from "../../intents/claim.ts";
import type { BrokenContracts } from "../../intents/footprint.ts";
import { claimsOf, type Intent } from "../../intents/intent.ts";
import { findWarnings, type UsesSymbol } from "../../intents/moves/contracts.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import { readContent } from "../../system/files.ts";

const MAX_FILE_BYTES = 1024 * 1024;
/** The languages in which the files of a folder see one another's names with no import. */
const SHARE_A_PACKAGE = [".go", ".java", ".kt", ".cs", ".swift", ".php"];

/** Warns this clone's intents of broken contracts that their files refer to, whatever their plans say. */
export async function warnByUsage(ledger: Ledger, id: string, writes: BrokenContracts[]): Promise<void> {
  const writer = ledger.find(id);
  for (const warning of writer ? findWarnings(writer, writes, ledger.counted, usageOf) : []) {
    await ledger.tell("alert", warning);
  }
}

function usageOf(intent: Intent): UsesSymbol {
  const files = claimedFiles(claimsOf(intent)).flatMap((file) => {
    const content = readContent(join(intent.worktree, file), MAX_FILE_BYTES);
    return Buffer.isBuffer(content) ? [{ file, content }] : [];
  });
  // Few files have the name at all, and only those are split into words.
  const wordsIn = memoizeByObject((content: Buffer) => new Set(wordsOf(content.toString())));
  return (path, symbol) => {
    const name = symbol.split(".").at(-1) ?? "";
    return files.some(
      ({ file, content }) =>
        file !== path &&
        content.includes(name) &&
        wordsIn(content).has(name) &&
        canSee(file, wordsIn(content), path),
    );
  };
}

/** Whether a file with these words could refer to what another defines. */
export function canSee(file: string, words: Set<string>, definingFile: string): boolean {
  const extension = extname(definingFile);
  const sharesPackage = SHARE_A_PACKAGE.includes(extension);
  if (sharesPackage && dirname(file) === dirname(definingFile)) return true;
  const stem = basename(definingFile, extension);
  const isNamedByFolder = extension === ".go" || ["index", "mod", "__init__"].includes(stem);
  return wordsOf(isNamedByFolder ? basename(dirname(definingFile)) : stem).every((word) => words.has(word));
}
