// Counts tokens with no tokenizer: models' vocabularies differ, and one would weigh more than all of tether.
// The prices are fitted to o200k and cl100k, to err on the high side. test/unit/core/tokens.test.ts compares them.
import { nameSet, names, wordsOf } from "./text.ts";

const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d{1,3}|\s{2,}|[^ ]/gu;

const COMMON_WORDS =
  nameSet(`the to and of you your for this that it its if with can as or are not by when use
  on from all but have should only so any may at there then be is will must never always before after instead
  run first each every into than do don what which without check make keep file files`);
/**
 * The share of common words from which a text counts as English. Vocabularies hold whole English words, and only
 * scraps of others.
 */
const COMMON_SHARE = 0.15;
const LONGEST_WORD = 14;
/** A sign that mostly shares a token with the character beside it, as in `src/app.ts`, `--force` and `run();`. */
const JOINED_SIGN = /^(?:[A-Za-z][./_'-][a-z]|[-()`'"/.=:{}[\]][-()`'"/.,;:>{}[\]].)/;

/** Each letter, and those that often follow it in English. A token tends to end at any other pair. */
const USUAL_PAIRS = new Set(
  names(`a:bcdfgiklmnprstuvwxy b:aceilorsuy c:acehiklorstuy d:acdeilorsuy e:abcdefghilmnopqrstvwxy f:aefilortuy
    g:aeghilnorsu h:aeiortu i:abcdefgklmnoprstvxz j:eosu k:eins l:adeilopstuvy m:abeimopsu n:acdefgiklnoprstuvy
    o:abcdefgiklmnoprstuvw p:adeilmoprstu q:u r:abcdefghiklmnorstuvy s:acefhiklmnopstuy t:acehiloprstuwy
    u:abcdefgilmnprst v:aeio w:aehinors x:ceipt y:inopst z:ae`).flatMap((entry) =>
    [...entry.slice(2)].map((second) => `${entry[0]}${second}`),
  ),
);

/**
 * The tokens that one character of each script costs. Any other costs one for each of its bytes, which is the
 * most that it can.
 */
const SCRIPT_PRICES: [RegExp, number][] = [
  [/[а-яё]/, 0.65],
  [/[\u00c0-\u00ff“”‘’–—…]/, 1.2],
  [/[ぁ-ヿ、。，α-ωء-ي]/, 1.2],
  [/[\u0100-\u017f\u0400-\u045fא-ת\u0900-\u097f\u0e00-\u0e7f가-힣]/, 1.5],
  [/[一-鿿]/, 1.8],
];

export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const { price } of piecesOf(text)) tokens += price;
  return Math.ceil(tokens);
}

/** The start of the text, with "…" if there was more. */
export function withinTokens(text: string, most: number): string {
  let tokens = 0;
  for (const { index, price } of piecesOf(text)) {
    tokens += price;
    if (tokens > most) return `${text.slice(0, index).trimEnd()}…`;
  }
  return text;
}

function* piecesOf(text: string): Generator<{ index: number; price: number }> {
  const words = wordsOf(text.toLowerCase());
  const isEnglish = words.filter((word) => COMMON_WORDS.has(word)).length >= COMMON_SHARE * words.length;
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    const [before = " ", after = " "] = [text[index - 1], text[index + piece.length]];
    const price = /^[A-Za-z]/.test(piece)
      ? priceOfLetters(piece, before, isEnglish)
      : priceOfOther(piece, before, after);
    yield { index, price };
  }
}

function priceOfLetters(letters: string, before: string, isEnglish: boolean): number {
  const lower = letters.toLowerCase();
  const oddPairs = [...lower.slice(1)].filter(
    (second, at) => !USUAL_PAIRS.has(`${lower[at]}${second}`),
  ).length;
  const beyond = (length: number): number => Math.max(0, letters.length - length);
  if (!/[a-z]/.test(letters)) return 1 + 0.25 * beyond(1) + 0.9 * oddPairs;
  if (!isEnglish || oddPairs > 1 || letters.length > LONGEST_WORD)
    return 1 + 0.5 * beyond(3) + 0.5 * oddPairs;
  return 1 + oddPairs + (before === " " ? 0.08 * beyond(5) : 0.2 * beyond(4));
}

function priceOfOther(piece: string, before: string, after: string): number {
  // A space joins the letter or sign after it, but never a number.
  if (/^\d/.test(piece)) return before === " " ? 2 : 1;
  if (/^\s/.test(piece)) return Math.ceil(piece.length / 2);
  if (piece < "\x80") return JOINED_SIGN.test(`${before}${piece}${after}`) ? 0.3 : 1;
  return SCRIPT_PRICES.find(([script]) => script.test(piece))?.[1] ?? Buffer.byteLength(piece);
}
