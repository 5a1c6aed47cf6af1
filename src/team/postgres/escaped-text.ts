// A text column refuses NUL and mangles half a surrogate pair, so users' text is kept with JSON's escapes.

export function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

export function unescaped(column: string): string {
  return String(parsedOrText(`"${column}"`));
}

/** Parsed JSON, or the text itself if it is damaged, which is for the auditor to report. */
export function parsedOrText(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
