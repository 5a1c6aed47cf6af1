// The limits on learned rules. The model is asked to keep to them, and is not trusted to.
import { stemmer } from "stemmer";
import { redact } from "../../core/redaction.ts";
import { nameSet, oneLine, printable, withoutInvisibles } from "../../core/text.ts";
import { estimateTokens } from "../../core/tokens.ts";

export const MOST_RULES = 2;
export const MOST_RULE_TOKENS = 30;

/** What would make a list item into a heading, a quotation, a fence, a ruler or another list. */
const BLOCK_MARKS = /^(?:(?:#+|[-*+]|\d+[.)])(?: |$)|> ?|`{3,}|~{3,}|[-=_*]{3,}| )+/;
const CODE_OR_TAG = /(`[^`]*`)|(?<!\\)<(?=[!?/a-z])/gi;
const FILLERS = nameSet("a an the always please");

export interface Dropped {
  rule: string;
  reason: "too_long" | "duplicate" | "too_many";
}

export interface FilteredRules {
  rules: string[];
  dropped: Dropped[];
}

export function filterRules(candidates: readonly string[], existing: readonly string[]): FilteredRules {
  const known = new Set(existing.map(normalFormOf));
  const filtered: FilteredRules = { rules: [], dropped: [] };
  const faultOf = (rule: string): Dropped["reason"] | undefined => {
    if (known.has(normalFormOf(rule))) return "duplicate";
    if (estimateTokens(rule) > MOST_RULE_TOKENS) return "too_long";
    return filtered.rules.length < MOST_RULES ? undefined : "too_many";
  };
  for (const rule of candidates.map(plainLine).filter((line) => /\p{L}/u.test(line))) {
    const reason = faultOf(rule);
    if (reason) filtered.dropped.push({ rule, reason });
    else filtered.rules.push(rule);
    if (!reason) known.add(normalFormOf(rule));
  }
  return filtered;
}

/**
 * A rule's normal form, equal for two that differ only in case, punctuation, spacing and inflection. Word
 * order counts.
 */
export function normalFormOf(rule: string): string {
  const spelledOut = rule
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\b(?:do not|don['’]?t)\b/g, "never")
    .replace(/['’]/g, "");
  // `-a` is an option and no article, and C++ is not C.
  const words = spelledOut.match(/(?:(?<!\S)-)?[\p{L}\p{N}\p{M}]+[+#]*/gu) ?? [];
  return words
    .filter((word) => !FILLERS.has(word))
    .map((word) => stemmer(word.replace("-", "")).replace(/^use$/, "us"))
    .join("");
}

function plainLine(text: string): string {
  // Some secrets are known by their lines, and others show only once the line is whole.
  const line = oneLine(withoutInvisibles(printable(redact(text))));
  return redact(line)
    .replace(BLOCK_MARKS, "")
    .replace(CODE_OR_TAG, (_, code?: string) => code ?? "\\<")
    .trim();
}
