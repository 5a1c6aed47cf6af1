// Finds the repository's names where prose spells them out: "the session store" for `SessionStore`.
import { nameSet } from "../../core/text.ts";
import type { DefinitionSite, WorktreeIndex } from "../indexing/worktree-index.ts";
import { isStopWord, nameKey, wordsIn } from "../terms.ts";
import { isVerb } from "./mentions.ts";

const TYPE_KINDS = nameSet("class struct interface trait enum type object protocol");
const RUN_OF_WORDS = /(?<![\p{L}\p{N}_$`/.#-])\p{L}+(?:[ -]\p{L}+)*(?![\p{L}\p{N}_$`/(]|\.\w)/gu;
const AFTER_ADJECTIVE =
  /\bthe (?:\p{L}+-\p{L}+|old|legacy|unused|obsolete|existing|current|global|shared) $/iu;
const LONGEST_NAME = 4;

export interface Respelled {
  /** The text, with each name in backticks as the code spells it. */
  text: string;
  names: Set<string>;
}

/** Replaces each spelled-out name in the text. `declared` holds the name keys of the user's concepts. */
export function respell(text: string, index: WorktreeIndex, declared: ReadonlySet<string>): Respelled {
  const names = new Set<string>();
  const respelled = text.replace(RUN_OF_WORDS, (run) => {
    // Words are at even places, and what joins them at odd ones.
    const parts = run.split(/([ -])/);
    for (let start = 0; start < parts.length; start += 2) {
      for (let end = Math.min(parts.length, start + 2 * LONGEST_NAME - 1); end > start; end -= 2) {
        if (parts[start - 1] === "-" || parts[end] === "-") continue;
        const words = parts.slice(start, end).filter((_, position) => position % 2 === 0);
        const phrase = {
          words,
          before: parts.slice(Math.max(0, start - 6), start).join(""),
          after: parts[end + 1],
        };
        const name = declared.has(nameKey(words.join(" ")))
          ? words.join("_")
          : symbolSpelledBy(phrase, index);
        if (!name) continue;
        names.add(name);
        parts.splice(start, end - start, `\`${name}\``);
        break;
      }
    }
    return parts.join("");
  });
  return { text: respelled, names };
}

export function isType({ definition }: Pick<DefinitionSite, "definition">): boolean {
  return TYPE_KINDS.has(definition.kind);
}

interface Phrase {
  words: string[];
  before: string;
  after: string | undefined;
}

function symbolSpelledBy({ words, before, after }: Phrase, index: WorktreeIndex): string | undefined {
  const [first = ""] = words.map((word) => word.toLowerCase());
  const followsThe = /\bthe $/i.test(before);
  const isDefinite = followsThe || AFTER_ADJECTIVE.test(before);
  if (isStopWord(first) || (isVerb(first) && !followsThe)) return undefined;
  if (words.some((word) => wordsIn(word).length > 1)) return undefined;
  // One word is mostly just a word.
  if (words.length === 1 && !(followsThe && after === undefined)) return undefined;

  const written = words.join("").toLowerCase();
  return index.sitesNamedLike(words.join(" ")).find((site) => {
    const name = wordsIn(site.definition.symbol).join("");
    if (site.file.role !== "source" || site.definition.symbol.includes(".")) return false;
    if (words.length === 1) return isType(site) && written === name;
    // A bare plural is a topic: "CSS modules" are more than the class `CssModule`.
    if (written === `${name}s`) return isType(site) && isDefinite;
    return written === name && (isType(site) || isDefinite);
  })?.definition.symbol;
}
