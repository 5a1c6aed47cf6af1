import type { ParsedScript, Word, WordPart } from "unbash";
import type { Argument } from "./argument.ts";

export type ScriptRule = (script: ParsedScript) => boolean;

/** One stretch of a word: known text, one unknown string, a pattern, or a value that the shell splits. */
type Piece = { readonly text: string } | "unknown" | "pattern" | "split" | "unsafe";

const VARIABLE = /^\$(?:[A-Za-z_]\w*|[\d?])$/;
// No subscripts, slices, indirection, assignment or transforms: each can evaluate code.
const BRACED_VARIABLE = /^\$\{#?[A-Za-z_]\w*(?:(?::?[-+]|##?|%%?)[\w./* -]*)?\}$/;
const PLAIN_GLOB = /^[\w*?[\]!^.:-]+$/;
// Braces expand first, so `{$,}[x]` or the range `{Z..a}` would spell new syntax.
const PLAIN_BRACES = /^\{(?:\d+\.\.\d+|[\w./*+@-]*(?:,[\w./*+@-]*)+)\}$/;
const PLAIN_ANSI_C = /^\$'(?:[^\\]|\\[nrt])*'$/;
const ZSH_FLAGGED_VARIABLE = /\$[=~^+]/;
const ZSH_SUBSCRIPT_OR_MODIFIER = /^(?:\[|:[A-Za-z&])/;

/** Describes a word's value, or gives undefined if expanding the word could itself do harm. */
export function readWord(word: Word, accepts: ScriptRule): Argument | undefined {
  const { text, value, pos, end } = word;
  const parts = word.parts ?? [{ type: "Literal", text, value, pos, end }];
  const pieces = readParts(parts, false, accepts);
  if (pieces.includes("unsafe")) return undefined;
  if (text.startsWith("~")) {
    if (!/^~[\w.]*(?:\/|$)/.test(text)) return undefined;
    pieces.unshift({ text: "/" }, "unknown");
  }
  if (pieces.includes("split")) return { literal: undefined, prefix: "", isSingle: false };

  let prefix = "";
  for (const piece of pieces) {
    if (typeof piece === "string")
      return { literal: undefined, prefix, isSingle: !pieces.includes("pattern") };
    prefix += piece.text;
  }
  return { literal: prefix, prefix, isSingle: true };
}

export function isHarmlessQuotedText(parts: readonly WordPart[], accepts: ScriptRule): boolean {
  return !readParts(parts, true, accepts).includes("unsafe");
}

function readParts(parts: readonly WordPart[], isQuoted: boolean, accepts: ScriptRule): Piece[] {
  return parts.flatMap((part, index) => {
    const followsVariable = parts[index - 1]?.type === "SimpleExpansion";
    if (followsVariable && ZSH_SUBSCRIPT_OR_MODIFIER.test(part.text)) return "unsafe";
    return readPart(part, isQuoted, accepts);
  });
}

function readPart(part: WordPart, isQuoted: boolean, accepts: ScriptRule): Piece | Piece[] {
  const expansion: Piece = isQuoted ? "unknown" : "split";
  switch (part.type) {
    case "Literal":
      return hidesExpansion(part.text) ? "unsafe" : { text: part.value };
    case "SingleQuoted":
      return { text: part.value };
    case "AnsiCQuoted":
      return PLAIN_ANSI_C.test(part.text) ? { text: part.value } : "unsafe";
    case "DoubleQuoted":
      return readParts(part.parts, true, accepts);
    case "Glob":
      return PLAIN_GLOB.test(part.text) ? "pattern" : "unsafe";
    case "BraceExpansion":
      return PLAIN_BRACES.test(part.text) ? "pattern" : "unsafe";
    case "SimpleExpansion":
      return VARIABLE.test(part.text) ? expansion : "unsafe";
    case "ParameterExpansion":
      return BRACED_VARIABLE.test(part.text) ? expansion : "unsafe";
    case "CommandExpansion":
      return isPlainSubstitution(part.text) && part.script && accepts(part.script) ? expansion : "unsafe";
    case "ProcessSubstitution":
      if (!isPlainSubstitution(part.text) || !part.script || !accepts(part.script)) return "unsafe";
      return [{ text: "/" }, "unknown"];
    default:
      return "unsafe";
  }
}

/** Text that the parser takes literally but a shell might not. */
function hidesExpansion(text: string): boolean {
  if (text.includes("\\\n")) return true;
  const unescaped = text.replace(/\\./g, "_");
  return ZSH_FLAGGED_VARIABLE.test(unescaped) || /`|\$[({[]/.test(unescaped);
}

/** Shells disagree on escapes in backticks, on `$((`, and on where a heredoc or comment inside ends. */
function isPlainSubstitution(text: string): boolean {
  if (text.includes("<<") || /[\s(;&|]#/.test(text)) return false;
  return text.startsWith("`") ? !text.includes("\\") : /^[$<]\((?!\()/.test(text);
}
