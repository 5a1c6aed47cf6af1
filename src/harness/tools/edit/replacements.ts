// The ways in which models write "this text becomes that".
import { UsageError } from "../tool.ts";

export interface TextReplacement {
  old: string;
  /** Null removes the old text together with the end of its line. */
  replacement: string | null;
}

const SEARCH = /^<{5,9} ?SEARCH>?\s*$/;
const DIVIDER = /^={7}\s*$/;
const REPLACE = /^>{5,9} ?REPLACE\s*$/;

export function parseReplacements(words: string[], stdin: string | undefined): TextReplacement[] {
  const replacements = words.length > 0 ? [fromWords(words, stdin)] : fromStdin(stdin ?? "");
  if (replacements.some(({ old }) => old === ""))
    throw new UsageError("The OLD text is empty. To add text, use edit insert or edit append.");
  return replacements;
}

function fromWords([old = "", replacement, ...extra]: string[], stdin: string | undefined): TextReplacement {
  if (replacement !== undefined && extra.length === 0 && !stdin) return { old, replacement };
  if (replacement !== undefined) throw new UsageError("Give OLD and NEW once each, in quotes.");
  if (!stdin) throw new UsageError("The NEW text is missing. To delete OLD, give '' as NEW.");
  return { old, replacement: old.endsWith("\n") ? stdin : stdin.replace(/\r?\n$/, "") };
}

function fromStdin(stdin: string): TextReplacement[] {
  const lines = stdin.replace(/\r?\n$/, "").split(/\r?\n/);
  const hasMarkers = lines.some((line) => SEARCH.test(line) || REPLACE.test(line));
  return (hasMarkers ? blocksOf(lines) : [lines]).map(splitAtDivider);
}

/** The lines of each SEARCH/REPLACE block. Lines between the blocks, such as a code fence, are passed over. */
function blocksOf(lines: string[]): string[][] {
  const broken = new UsageError("Each block needs <<<<<<< SEARCH, ======= and >>>>>>> REPLACE lines.");
  const blocks: string[][] = [];
  let open: string[] | undefined;
  for (const line of lines) {
    if (open ? SEARCH.test(line) : REPLACE.test(line) || DIVIDER.test(line)) throw broken;
    if (SEARCH.test(line)) {
      open = [];
      blocks.push(open);
    } else if (REPLACE.test(line)) open = undefined;
    else open?.push(line);
  }
  if (open) throw broken;
  return blocks;
}

function splitAtDivider(lines: string[]): TextReplacement {
  const [divider, ...others] = lines.flatMap((line, index) => (DIVIDER.test(line) ? [index] : []));
  if (divider === undefined) throw new UsageError("edit replace needs the OLD text and the NEW text.");
  if (others.length > 0)
    throw new UsageError(
      "There is more than one ======= line. Give OLD in quotes after the PATH, and only NEW on stdin.",
    );
  const added = lines.slice(divider + 1);
  return { old: lines.slice(0, divider).join("\n"), replacement: added.length > 0 ? added.join("\n") : null };
}
