// Counts tokens with no tokenizer: models' vocabularies differ, and one would weigh more than all of tether.

const PIECE = /[A-Z]?[a-z]+|[A-Z]+|\d{1,3}|\S/gu;
/** Common words of up to this many letters are one token. */
const LETTERS_PER_TOKEN = 6;
const CAPITALS_PER_TOKEN = 2;

/** Meant to err on the high side: every sign, and every letter outside ASCII, counts as a token or more. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECE)) tokens += costOf(piece);
  return tokens;
}

/** The start of the text, with "…" if there was more. */
export function withinTokens(text: string, most: number): string {
  let tokens = 0;
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    tokens += costOf(piece);
    if (tokens > most) return `${text.slice(0, index).trimEnd()}…`;
  }
  return text;
}

function costOf(piece: string): number {
  if (/[a-z]/.test(piece)) return Math.ceil(piece.length / LETTERS_PER_TOKEN);
  // A character outside the basic plane, such as an emoji, has a length of two.
  return /[A-Z]/.test(piece)
    ? Math.ceil(piece.length / CAPITALS_PER_TOKEN)
    : /\d/.test(piece)
      ? 1
      : piece.length;
}
