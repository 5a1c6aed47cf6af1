// Limits on the shell text that is parsed, so that no command can make a check slow.
export const MAX_DEPTH = 64;
export const MAX_NESTED_TEXTS = 100;
export const MAX_SOURCE_BYTES = 64 * 1024;

export function isTooBigToParse(source: string): boolean {
  return isTooLong(source) || hasTooManyNestedTexts(source);
}

/** The parser rescans substitutions and heredocs, so thousands of them would take seconds. */
function hasTooManyNestedTexts(source: string): boolean {
  return (source.match(/[$<>]\(|<</g)?.length ?? 0) > MAX_NESTED_TEXTS;
}

function isTooLong(source: string): boolean {
  return source.length > MAX_SOURCE_BYTES || new TextEncoder().encode(source).length > MAX_SOURCE_BYTES;
}
