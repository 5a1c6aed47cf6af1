/** A text's lines, each with its line end. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** One line as the model sees it. */
export function numbered(line: string, number: number, width: number): string {
  const text = line.replace(/\r?\n$/, "");
  if (text.length <= width) return `${number}\t${text}`;
  const shown = text.slice(0, width).replace(/[\ud800-\udbff]$/, "");
  return `${number}\t${shown}[… ${text.length - shown.length} characters cut]`;
}

/** A count and its noun, with no commas, as the model may copy it into a range of lines. */
export function plainCountOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Git's test for a binary file. */
export function requireText(bytes: Buffer, path: string): void {
  if (bytes.subarray(0, 8000).includes(0))
    throw new Error(`${path} is binary or UTF-16 (${plainCountOf(bytes.length, "byte")}), not plain text.`);
}
