// `#if` in C, C++, C# and Swift, which may cut through any construct.
import { blank } from "./blank.ts";

const COMMENT = String.raw`//(?:\\\r?\n|.)*|/\*[^]*?(?:\*/|$(?![^]))`;
const STRING = String.raw`\bR"(?<fence>\w*)\([^]*?(?:\)\k<fence>"|$(?![^]))|"""[^]*?"""|@\$?"(?:""|[^"])*"|"(?:\\\r?[^]|[^"\\\n])*"?`;
const CHARACTER = String.raw`'(?:\\.[\da-fA-F]{0,8}|[^'\\\n])'`;

/** A comment, a literal or a directive: the parts of a source in which brackets do not count. */
export const OPAQUE = new RegExp(
  String.raw`${COMMENT}|${STRING}|${CHARACTER}|^[ \t\uFEFF]*#[ \t]*(?<directive>[a-z]+)(?:\\\r?\n|${COMMENT}|"(?:\\.|[^"\\\n])*"|.)*`,
  "gm",
);

const OPENS = /^if(?:n?def)?$/;
const CONTINUES = /^el(?:se|if|seif|ifn?def)$/;
const NEVER = /#\s*if\s+(?:0|false)\s*(?:$|\/[/*])/;

/** An open `#if`. */
interface Conditional {
  /** Whether the present branch is blanked. */
  isHidden: boolean;
  /** Whether all its further branches are. */
  isSettled: boolean;
  /** The code of the present branch, with nothing opaque. */
  code: string;
}

/**
 * Blanks the directives and leaves every branch, so that each platform's definitions are found. Where branches are
 * parts of one construct, such as two headings for one body, only the first is left.
 */
export function maskConditionals(source: string): string {
  const open: Conditional[] = [];
  let masked = "";
  for (const { 0: text, index, groups } of source.matchAll(OPAQUE)) {
    const directive = groups?.directive ?? "";
    const inner = open.at(-1);
    const isHidden = inner?.isHidden ?? false;
    const code = source.slice(masked.length, index);
    if (inner && !isHidden) inner.code += code;

    if (OPENS.test(directive))
      open.push({ isHidden: isHidden || NEVER.test(text), isSettled: isHidden, code: "" });
    else if (inner && CONTINUES.test(directive)) {
      inner.isSettled ||= !isWhole(inner.code);
      inner.isHidden = inner.isSettled;
    } else if (directive === "endif") {
      open.pop();
      const outer = open.at(-1);
      if (outer) outer.code += inner?.code ?? "";
    }
    const isConditional = inner !== open.at(-1) || CONTINUES.test(directive);
    masked += isHidden ? blank(code + text) : code + (isConditional ? blank(text) : text);
  }
  return masked + source.slice(masked.length);
}

/** Whether code closes the brackets that it opens, and does not stop at a heading. */
function isWhole(code: string): boolean {
  const count = (brackets: RegExp): number => code.match(brackets)?.length ?? 0;
  return count(/[{(]/g) === count(/[})]/g) && /^$|[;}]$/.test(code.trimEnd().slice(-1));
}
