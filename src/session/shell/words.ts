// What a shell word may expand to, and whether expanding it is harmless.
import type { ParsedScript, Word, WordPart } from "unbash";
import type { Argument, Start } from "./argument.ts";

/** Whether the script inside a substitution is acceptable. */
export type ScriptRule = (script: ParsedScript) => boolean;

/** One stretch of a word: known text, one unknown string, a pattern, or a value that the shell splits. */
type Piece =
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "unknown" | "pattern" | "split" | "unsafe"; readonly start?: Start };

const UNKNOWN: Piece = { kind: "unknown" };
const UNSAFE: Piece = { kind: "unsafe" };
const ROOT: Piece = { kind: "text", text: "/" };
const NO_DASH: Start = { kind: "no dash" };

const VARIABLE = /^\$(?:[A-Za-z_]\w*|[\d?@$])$/;
// No subscripts, slices, indirection, assignment or transforms: each can evaluate code.
const BRACED_VARIABLE = /^\$\{#?[A-Za-z_]\w*(?:(?::?[-+]|##?|%%?|\/)[\w./* -]*)?\}$/;
const PLAIN_GLOB = /^[\w*?[\]!^.:-]+$/;
// Braces expand first, so `{$,}[x]` or the range `{Z..a}` would spell new syntax.
const PLAIN_BRACES = /^\{(?:\d+\.\.\d+|[\w./*+@-]*(?:,[\w./*+@-]*)+)\}$/;
const PLAIN_ANSI_C = /^\$'(?:[^\\]|\\[nrt])*'$/;
// No names: the value of a variable is evaluated too, and its subscripts can run commands.
const PLAIN_ARITHMETIC = /^\$\(\((?:[\d +*/%-]|\([\d +*/%-]+\))+\)\)$/;
const BRACES_WITHOUT_DASH = /^\{[\w./][^,]*(?:,[\w./][^,]*)*\}$/;
const ABSOLUTE_PATH = /^\$(?:HOME|PWD|\{(?:HOME|PWD)\}|\((?:pwd|git rev-parse --show-toplevel)\))$/;
// These print only hashes, or echo their own arguments.
const COMMIT_HASHES =
  /^\$\(git (?:merge-base|rev-parse)(?: (?:--short|--verify|--fork-point|\w[\w./~^-]*))+\)$/;
const ZSH_FLAGGED_VARIABLE = /\$[=~^+]/;
const ZSH_SUBSCRIPT_OR_MODIFIER = /^(?:\[|:[A-Za-z&])/;

/** Describes a word's value, or gives undefined if expanding the word could itself do harm. */
export function readWord(word: Word, accepts: ScriptRule): Argument | undefined {
  const { text, value, pos, end } = word;
  const parts = word.parts ?? [{ type: "Literal", text, value, pos, end }];
  const pieces = readParts(parts, false, accepts);
  if (pieces.includes(UNSAFE)) return undefined;
  if (text.startsWith("~")) {
    if (!/^~[\w.]*(?:\/|$)/.test(text)) return undefined;
    pieces.unshift(ROOT, UNKNOWN);
  }
  if (pieces.some(({ kind }) => kind === "split")) return { literal: undefined, prefix: "", isSingle: false };

  const isSingle = pieces.every(({ kind }) => kind !== "pattern");
  let prefix = "";
  for (const [index, piece] of pieces.entries()) {
    if (piece.kind !== "text") {
      const start = prefix === "" ? startOf(piece.start, pieces.slice(index + 1)) : undefined;
      return { literal: undefined, prefix, isSingle, ...(start && { start }) };
    }
    prefix += piece.text;
  }
  return { literal: prefix, prefix, isSingle };
}

export function isHarmlessQuotedText(parts: readonly WordPart[], accepts: ScriptRule): boolean {
  return !readParts(parts, true, accepts).includes(UNSAFE);
}

/** How a word starts, given how its first piece does and the pieces after it. */
function startOf(first: Start | undefined, rest: readonly Piece[]): Start | undefined {
  const texts = rest.map((piece) => (piece.kind === "text" ? piece.text : "*"));
  // The first piece may be empty, and a glob that matches nothing stays as it is.
  if (first?.kind !== "glob") return /^[-*]/.test(texts.join("")) ? undefined : first;
  const isOneSegment = rest.every(({ kind }) => kind === "text") && !texts.join("").includes("/");
  return { kind: "glob", suffix: isOneSegment && /^[\w.-]*$/.test(texts.join("")) ? texts.join("") : "" };
}

function readParts(parts: readonly WordPart[], isQuoted: boolean, accepts: ScriptRule): Piece[] {
  return parts.flatMap((part, index) => {
    const followsVariable = parts[index - 1]?.type === "SimpleExpansion";
    if (followsVariable && ZSH_SUBSCRIPT_OR_MODIFIER.test(part.text)) return UNSAFE;
    return readPart(part, isQuoted, accepts);
  });
}

function readPart(part: WordPart, isQuoted: boolean, accepts: ScriptRule): Piece | Piece[] {
  const { text } = part;
  switch (part.type) {
    case "Literal":
      return hidesExpansion(text) ? UNSAFE : { kind: "text", text: part.value };
    case "SingleQuoted":
      return { kind: "text", text: part.value };
    case "AnsiCQuoted":
      return PLAIN_ANSI_C.test(text) ? { kind: "text", text: part.value } : UNSAFE;
    case "DoubleQuoted":
      return readParts(part.parts, true, accepts);
    case "Glob":
      return PLAIN_GLOB.test(text) ? { kind: "pattern", start: { kind: "glob", suffix: "" } } : UNSAFE;
    case "BraceExpansion":
      if (!PLAIN_BRACES.test(text)) return UNSAFE;
      return { kind: "pattern", start: BRACES_WITHOUT_DASH.test(text) ? NO_DASH : undefined };
    case "SimpleExpansion":
      return VARIABLE.test(text) ? readExpansion(text, isQuoted) : UNSAFE;
    case "ParameterExpansion":
      return BRACED_VARIABLE.test(text) ? readExpansion(text, isQuoted) : UNSAFE;
    case "ArithmeticExpansion":
      return PLAIN_ARITHMETIC.test(text) ? readExpansion(text, isQuoted) : UNSAFE;
    case "CommandExpansion":
      if (!isPlainSubstitution(text) || !part.script || !accepts(part.script)) return UNSAFE;
      return readExpansion(text, isQuoted);
    case "ProcessSubstitution":
      return isPlainSubstitution(text) && part.script && accepts(part.script) ? [ROOT, UNKNOWN] : UNSAFE;
    default:
      return UNSAFE;
  }
}

function readExpansion(text: string, isQuoted: boolean): Piece {
  if (COMMIT_HASHES.test(text)) return { kind: isQuoted ? "unknown" : "pattern", start: NO_DASH };
  if (text === "$$") return { kind: "unknown", start: NO_DASH };
  if (!isQuoted || text === "$@") return { kind: "split" };
  if (ABSOLUTE_PATH.test(text)) return { kind: "unknown", start: NO_DASH };
  const name = /^\$\{?(\w+)\}?$/.exec(text)?.[1];
  return name ? { kind: "unknown", start: { kind: "variable", name } } : UNKNOWN;
}

/** Text that the parser takes literally but a shell might not. */
function hidesExpansion(text: string): boolean {
  if (text.includes("\\\n")) return true;
  const unescaped = text.replace(/\\./g, "_");
  return ZSH_FLAGGED_VARIABLE.test(unescaped) || /`|\$[({[]/.test(unescaped);
}

/** Shells disagree on escapes in backticks, on `$((`, and on where a heredoc, comment or `case` inside ends. */
function isPlainSubstitution(text: string): boolean {
  if (text.includes("<<") || /[\s(;&|]#|\besac\b/.test(text)) return false;
  return text.startsWith("`") ? !text.includes("\\") : /^[$<]\((?!\()/.test(text);
}
