import { unique } from "../../../core/text.ts";
import { escapeGlob, literal, type ShellField } from "./fields.ts";
import { pathOf, type ShellLocation } from "./location.ts";

const EXCLUSION = /^:(?:[!^]|\(exclude\))/;
const MOST_STARS = 3;

/** What git's pathspecs are limited to. None, which is the whole checkout, if any cannot be read. */
export function pathsOfPathspecs(pathspecs: readonly ShellField[], location: ShellLocation): string[] {
  const paths = pathspecs
    .filter(({ text }) => !EXCLUSION.test(text))
    .flatMap(readingsOf)
    .map((field) => pathOf(field, location));
  return paths.every((path) => path !== undefined) ? unique(paths) : [];
}

/** What a pathspec may mean. Git matches wildcards itself, quoted or not, and also takes `[id].ts` as it is. */
function readingsOf({ text, isKnown }: ShellField): ShellField[] {
  const stretches = text.split(/\*+/);
  if (!isKnown || /^:|\\/.test(text) || stretches.length > MOST_STARS + 1) return [{ text, isKnown: false }];
  if (!/[*?[]/.test(text)) return [literal(text)];
  const globs = globsOf(stretches.map((stretch) => stretch.replace(/[{}()+@|]/g, escapeGlob)));
  return [...(text.includes("[") ? [literal(text)] : []), ...globs.map((glob) => ({ text, isKnown, glob }))];
}

/** Joins the stretches between stars. A pathspec's star crosses folders, which a glob's does not. */
function globsOf([first = "", ...rest]: readonly string[]): string[] {
  if (rest.length === 0) return [first];
  const startsName = first === "" || first.endsWith("/");
  return globsOf(rest).flatMap((ending) => {
    if (ending === "") return [`${first}*`];
    return startsName ? [`${first}**/*${ending}`] : [`${first}*${ending}`, `${first}*/**/*${ending}`];
  });
}
