/** Spaces in place of a text, with its line ends, so that all around it keeps its position. */
export function blank(text: string): string {
  return text.replace(/[^\r\n]+/g, ({ length }) => " ".repeat(length));
}
