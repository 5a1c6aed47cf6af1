// The values that a script gives its own variables, as in `for dir in .worktrees/*; do rm -r "$dir"; done`.
import { joined, literal, MOST_STARS, type ShellField, UNKNOWN_FIELD } from "./fields.ts";
import type { Invocation } from "./launchers.ts";

const MOST_VALUES = 64;
const MOST_EXPANSIONS = 8;
const LONGEST_VALUE = 4096;
const EXPANSION = /\$(?:(\w+)|\{(\w+)\}|\((pwd)\))/;

/** By name: every value that a variable takes, which is several in a loop. */
export type Variables = ReadonlyMap<string, readonly ShellField[]>;

/** Every value that an argument takes. One that rests on anything but the script's own text stays unknown. */
export function valuesOf(field: ShellField, where: Pick<Invocation, "variables" | "location">): ShellField[] {
  if (field.isKnown) return [field];
  const { variables, location } = where;
  const folder = location.isCertain ? [literal(location.folder)] : undefined;
  let values = [literal("")];
  let rest = field.text;
  for (let count = 0, match = EXPANSION.exec(rest); match; match = EXPANSION.exec(rest)) {
    const name = match[1] ?? match[2] ?? "PWD";
    const endings = name === "PWD" ? folder : variables?.get(name);
    if (!endings || values.length * endings.length > MOST_VALUES || ++count > MOST_EXPANSIONS)
      return [UNKNOWN_FIELD];
    const between = stretchOf(rest.slice(0, match.index), field);
    values = values.flatMap((value) => endings.map((ending) => joined(joined(value, between), ending)));
    rest = rest.slice(match.index + match[0].length);
  }
  if (rest === field.text) return [field];
  return values
    .map((value) => joined(value, stretchOf(rest, field)))
    .map((value) => (isTooBig(value) ? UNKNOWN_FIELD : value));
}

/** Assignments can double a value at each step. */
function isTooBig({ text, glob = "" }: ShellField): boolean {
  return text.length > LONGEST_VALUE || glob.split(/\*+/).length > MOST_STARS + 1;
}

/** A field's text between two variables. It may hold an expansion of another kind. */
function stretchOf(text: string, { glob }: ShellField): ShellField {
  const isGlob = glob !== undefined && /[*?[]/.test(text);
  return { text, isKnown: !/[$`{]|^~/.test(text), glob: isGlob ? text : undefined };
}
