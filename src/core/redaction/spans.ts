// The parts of a text that are secret: finding them by a pattern, and blanking them out.
/** The start of every placeholder. */
export const REDACTED = "[REDACTED";
export const PLACEHOLDER = `${REDACTED}]`;

export type SecretSpan = [start: number, end: number];

/** Replaces each span with the placeholder. Spans may overlap, and come in any order. */
export function blankOut(text: string, spans: SecretSpan[]): string {
  let result = "";
  let done = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= done) result += `${text.slice(done, start)}${PLACEHOLDER}`;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** Where the group `secret` stands in each match that is accepted. The pattern needs the flags `dg`. */
export function secretsMatching(
  text: string,
  pattern: RegExp,
  accepts: (secret: string, name: string) => boolean,
): SecretSpan[] {
  const spans: SecretSpan[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const span = match.indices?.groups?.secret;
    if (span && accepts(text.slice(...span), match.groups?.name ?? "")) spans.push(span);
  }
  return spans;
}
