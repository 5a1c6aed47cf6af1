// Blanks what a grammar cannot read, as one syntax error can hide all the definitions after it.
import type { Grammar, Syntax } from "../grammars.ts";
import { blank } from "./blank.ts";
import { maskC } from "./c-declarations.ts";
import { maskConditionals } from "./conditionals.ts";

/** The `fun` of `fun interface`, the `<` of `..<`, and a class's `by other`, which makes a lambda of its body. */
const UNREAD_KOTLIN =
  /\bfun(?= interface\b)|(?<=\.\.)<|\bby (?<!\bva[lr] [^(){}=]{0,200})(?!lazy\b)[\w.]+(?:\([^()]*\))?(?= \{)/g;

const MASKS: Partial<Record<Grammar, (source: string) => string>> = {
  c: maskC,
  cpp: maskC,
  c_sharp: maskConditionals,
  swift: maskSwift,
  kotlin: (source) => source.replace(UNREAD_KOTLIN, blank),
};

/** A script of a component, or a part in which a script is not the component's own. */
const COMPONENT_PART =
  /<!--.*?(?:-->|$)|<svelte:head>.*?(?:<\/svelte:head>|$)|(<script(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*)?>)(.*?)(?:<\/script\s*>|$)/gs;

/** The text to parse, in which everything that is left has the position that it has in the source. */
export function mask(source: string, syntax: Syntax, grammar: Grammar): string {
  return syntax === "component" ? scriptsOf(source) : (MASKS[grammar]?.(source) ?? source);
}

/** Swift, less what is newer than its grammar: some modifiers, and a test's name with spaces. */
function maskSwift(source: string): string {
  return maskConditionals(source)
    .replace(/(?<=\bnonisolated)\(\w+\)|\bisolated(?= deinit)|(?<=: )sending\b/g, blank)
    .replace(/(?<=\b(?:func|struct) `).+?(?=`)/g, (name) => name.replace(/^\d|\W/g, "_"));
}

function scriptsOf(component: string): string {
  let masked = "";
  for (const { 1: tag, 2: script, index } of component.matchAll(COMPONENT_PART))
    if (tag) masked += blank(component.slice(masked.length, index + tag.length)) + script;
  return masked;
}
