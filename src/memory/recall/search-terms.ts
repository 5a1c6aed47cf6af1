// How notes and queries are cut into the terms that are matched, in any script.
import { stemmer } from "stemmer";
import { memoizeByWord } from "../../core/memoize-by-word.ts";
import { onFirstUse } from "../../core/on-first-use.ts";
import { nameSet, names, unique } from "../../core/text.ts";

const MAX_QUERY_TERMS = 128;
const MAX_WORD_LENGTH = 64;
const MOST_REMEMBERED = 5000;
/** Scripts that put no space between words, or join particles to them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
const wordPattern = onFirstUse(
  () =>
    new RegExp(
      String.raw`([${UNSPACED}]{1,${MAX_WORD_LENGTH}})|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]){1,${MAX_WORD_LENGTH}}`,
      "gu",
    ),
);
const CAMEL_HUMP = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const ACCENTS = /[\u0300-\u036f]/g;
const FILLERS = nameSet(`a an the and or of to in on at by for from with is are was be it this that how what
  which where do does i we you s t`);
/** Abbreviations and their full words, as keys are written short and questions in full. */
const SPELLED_OUT = new Map(
  names(`arg:argument cfg:config cmd:command conf:config configuration:config db:database dep:dependency
    dir:directory doc:documentation env:environment err:error fmt:format lib:library msg:message pkg:package
    prod:production repo:repository src:source`).flatMap((pair) => {
    const [short = "", full = ""] = pair.split(":");
    return [short, `${short}s`].map((word) => [word, full] as const);
  }),
);

const termsOfSpacedWord = memoizeByWord(MOST_REMEMBERED, (word) => {
  const parts = word.split(CAMEL_HUMP);
  return (parts.length > 1 ? [word, ...parts] : parts).map(termOf).filter(Boolean);
});

/** A text's terms, each of letters and digits alone. `testCmd`, `test_cmd` and "test commands" have the same. */
export function searchTerms(text: string): string[] {
  return [...text.normalize("NFKC").matchAll(wordPattern())].flatMap(termsOfWord);
}

export function queryTerms(query: string): string[] {
  const words = [...query.normalize("NFKC").matchAll(wordPattern())];
  const telling = words.filter(([word]) => !FILLERS.has(word.toLowerCase()));
  const terms = (telling.length > 0 ? telling : words).flatMap((word) =>
    word[1] && [...word[1]].length > 1 ? pairsIn(word[1]) : termsOfWord(word),
  );
  return unique(terms).slice(0, MAX_QUERY_TERMS);
}

/** An excerpt of about `length` characters, on one line, from where the most of these terms stand together. */
export function snippet(text: string, terms: readonly string[], length: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= length) return line;
  const lead = Math.floor(length / 4);
  const matches = [...line.matchAll(wordPattern())]
    .map((word) => ({ at: word.index, found: searchTerms(word[0]).filter((term) => terms.includes(term)) }))
    .filter(({ found }) => found.length > 0);
  const variety = matches.map(({ at }, index) => {
    const near = matches.slice(index, index + length).filter((other) => other.at < at + length - lead * 1.5);
    return unique(near.flatMap(({ found }) => found)).length;
  });
  const best = matches[variety.indexOf(Math.max(...variety))]?.at ?? 0;
  const start = Math.max(0, Math.min(best - lead, line.length - length));
  const shown = line.slice(start, start + length).replace(/^\p{Cs}|\p{Cs}$/gu, "");
  return `${start > 0 ? "…" : ""}${shown}${start + length < line.length ? "…" : ""}`;
}

function termsOfWord([word, unspaced]: RegExpMatchArray): string[] {
  return unspaced ? [...unspaced, ...pairsIn(unspaced)] : termsOfSpacedWord(word);
}

function pairsIn(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((second, index) => `${characters[index]}${second}`);
}

export function termOf(word: string): string {
  const plain = word.toLowerCase().normalize("NFD").replace(ACCENTS, "");
  return stemmer(SPELLED_OUT.get(plain) ?? plain);
}
