// Edit lets straight quotes match curly ones, and then curls those of the replacement.
const BEFORE_OPENING_QUOTE = /^[ \t\n\r([{—–]?$/;

/** The stretch of `text` that `wanted` matches. An exact match comes first. */
export function findIgnoringQuoteStyle(text: string, wanted: string): string | undefined {
  if (text.includes(wanted)) return wanted;
  const start = straighten(text).indexOf(straighten(wanted));
  return start === -1 ? undefined : text.slice(start, start + wanted.length);
}

export function withQuoteStyleOf(found: string, replacement: string): string {
  const doubled = /[“”]/.test(found) ? curl(replacement, '"', "“", "”") : replacement;
  return /[‘’]/.test(found) ? curl(doubled, "'", "‘", "’") : doubled;
}

function straighten(text: string): string {
  return text.replace(/[“”]/g, '"').replace(/[‘’]/g, "'");
}

function curl(text: string, straight: string, opening: string, closing: string): string {
  return text.replaceAll(straight, (_, index: number) =>
    BEFORE_OPENING_QUOTE.test(text[index - 1] ?? "") ? opening : closing,
  );
}
