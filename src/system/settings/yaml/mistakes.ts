// Finding all the mistakes in a YAML file whose top-level keys stand alone, so that one edit can mend them.
import { TetherError } from "../../../core/errors.ts";
import { parseYaml, type YamlSource } from "./parse.ts";
import { isMapping, Mistake, type WrittenValue } from "./written.ts";

/** The start of a top-level key's line, or of a second document. */
const ENTRY_START = /^(?=[^\s#\]}-]|---)/m;
/** The most that is parsed again, in entries times characters. Beyond it, only the first syntax error is told. */
const MOST_REPARSED = 500_000;
const MOST_SHOWN = 20;

/**
 * Parses all that can be parsed. A syntax error would set off false ones below it, so after one the top-level entries
 * are added one by one, and each that breaks the text is left out.
 */
export function parseAroundMistakes(
  text: string,
  source: YamlSource,
): { written: WrittenValue; mistakes: Mistake[] } {
  const whole = tryParse(text, source);
  if (!(whole instanceof Mistake)) return { written: whole, mistakes: [] };
  const entries = text.split(ENTRY_START);
  if (/^[{%]/m.test(text) || entries.length * text.length > MOST_REPARSED) throw whole;

  const mistakes: Mistake[] = [];
  let sound = "";
  for (const entry of entries) {
    const mistake = syntaxMistakeIn(`${sound}${entry.trimEnd()}`, source);
    if (mistake) mistakes.push(mistake);
    sound += mistake ? entry.replace(/[^\n]/g, "") : entry;
  }
  return { written: parseYaml(sound, source), mistakes };
}

/** One error for all of a file's mistakes, in the order of their lines. */
export function errorForAll(subject: string, mistakes: Mistake[]): TetherError {
  const [first, second] = mistakes;
  if (first && !second) return first;
  const lines = mistakes
    .toSorted((one, other) => (one.line ?? 0) - (other.line ?? 0))
    .map(({ line, reason }) => `  line ${line}: ${reason}.`);
  const more = lines.length > MOST_SHOWN ? [`  and ${lines.length - MOST_SHOWN} more.`] : [];
  const heading = `invalid ${subject}, with ${lines.length} mistakes:`;
  return new TetherError([heading, ...lines.slice(0, MOST_SHOWN), ...more].join("\n"));
}

function syntaxMistakeIn(text: string, source: YamlSource): Mistake | undefined {
  const parsed = tryParse(text, source);
  if (parsed instanceof Mistake) return parsed;
  // `key:value` is valid YAML as long as no other key has come before it.
  return isMapping(parsed.value) ? undefined : parsed.invalid("write `key: value` with plain spaces");
}

function tryParse(text: string, source: YamlSource): WrittenValue | Mistake {
  try {
    return parseYaml(text, source);
  } catch (error) {
    if (error instanceof Mistake) return error;
    throw error;
  }
}
