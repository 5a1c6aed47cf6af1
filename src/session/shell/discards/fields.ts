import type { Word, WordPart } from "unbash";

/** One argument after brace expansion and quote removal. */
export interface ShellField {
  /** An expansion stays as it was written. */
  readonly text: string;
  /** False if it holds a value that only the running shell knows. */
  readonly isKnown: boolean;
  /** Set if the shell matches it against files. Its literal stretches are escaped. */
  readonly glob?: string;
}

export const UNKNOWN_FIELD: ShellField = { text: "$_", isKnown: false };

const MOST_ALTERNATIVES = 64;
/** The limit on a glob's stars. The time that a match can take grows exponentially with them. */
export const MOST_STARS = 5;
const PLAIN_ALTERNATIVES = /^\{[^,{}$`'"\\]*,[^{}$`'"\\]*\}$/;

export function fieldsOf(word: Word, home: string | undefined): ShellField[] {
  const { text, value, pos, end } = word;
  let fields = [literal("")];
  for (const part of word.parts ?? [{ type: "Literal", text, value, pos, end }]) {
    const endings = alternativesOf(part, home);
    if (fields.length * endings.length > MOST_ALTERNATIVES) return [UNKNOWN_FIELD];
    fields = fields.flatMap((field) => endings.map((ending) => joined(field, ending)));
  }
  if (fields.some(({ glob = "" }) => glob.split(/\*+/).length > MOST_STARS + 1)) return [UNKNOWN_FIELD];
  return text.startsWith("~") ? fields.map((field) => withHome(field, home)) : fields;
}

export function literal(text: string): ShellField {
  return { text, isKnown: true };
}

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]{}()!+@|]/g, "\\$&");
}

export function asGlob({ text, glob }: ShellField): string {
  return glob ?? escapeGlob(text);
}

function alternativesOf(part: WordPart, home: string | undefined): ShellField[] {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [literal(part.value)];
    case "DoubleQuoted":
      return [part.parts.flatMap((child) => alternativesOf(child, home)).reduce(joined, literal(""))];
    case "Glob":
      return [{ text: part.text, isKnown: !/[$`]/.test(part.text), glob: part.text }];
    case "BraceExpansion":
      if (PLAIN_ALTERNATIVES.test(part.text)) return part.text.slice(1, -1).split(",").map(unquoted);
      break;
    default:
      if (home !== undefined && /^\$(?:HOME|\{HOME\})$/.test(part.text)) return [literal(home)];
  }
  return [{ text: part.text, isKnown: false }];
}

function unquoted(text: string): ShellField {
  return /[*?[]/.test(text) ? { text, isKnown: true, glob: text } : literal(text);
}

export function joined(first: ShellField, second: ShellField): ShellField {
  const isGlob = first.glob !== undefined || second.glob !== undefined;
  return {
    text: first.text + second.text,
    isKnown: first.isKnown && second.isKnown,
    glob: isGlob ? asGlob(first) + asGlob(second) : undefined,
  };
}

function withHome(field: ShellField, home: string | undefined): ShellField {
  if (home === undefined || !/^~(?:\/|$)/.test(field.text)) return { ...field, isKnown: false };
  return joined(literal(home), { ...field, text: field.text.slice(1), glob: field.glob?.slice(1) });
}
