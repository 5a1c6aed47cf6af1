// JSON is redacted a value at a time, so that no rule can reach across its punctuation.

export interface Rewriter {
  /** Rewrites a string. It takes and returns the decoded value. */
  string(name: string, text: string): string;
  /** Rewrites a number. It takes and returns JSON. */
  number(name: string, digits: string): string;
}

export function isJson(text: string): boolean {
  if (!/^\s*["[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Says what each value is called, when it is told of keys and values in the order that they are written. */
export class Naming {
  private key = "";
  private previous = "";

  enter(key: string): void {
    // As in {"name": "DB_PASSWORD", "value": …}.
    const isPair = /^value$/i.test(key) && /^(?:name|key)$/i.test(this.key);
    this.key = isPair ? this.previous : key;
    this.previous = "";
  }

  nameOf(value: string): string {
    // As in ["--password", …].
    const name = this.previous.startsWith("--") && !value.startsWith("-") ? this.previous : this.key;
    this.previous = value;
    return name;
  }
}

/** Rewrites the strings and numbers of valid JSON. Whatever is not rewritten stays byte for byte. */
export function rewriteJsonText(json: string, rewriter: Rewriter): string {
  const tokens = /["}]|-?\d[\d.eE+-]*/g;
  const colon = /\s*:/y;
  const naming = new Naming();
  let result = "";
  let done = 0;
  for (let token = tokens.exec(json); token; token = tokens.exec(json)) {
    let written = token[0];
    let rewritten = written;
    if (written === "}") naming.enter("");
    else if (written !== '"') rewritten = rewriter.number(naming.nameOf(""), written);
    else {
      tokens.lastIndex = colon.lastIndex = closingQuote(json, token.index) + 1;
      written = json.slice(token.index, tokens.lastIndex);
      const text: string = JSON.parse(written);
      const isKey = colon.test(json);
      if (isKey) naming.enter(text);
      const changed = rewriter.string(isKey ? "" : naming.nameOf(text), text);
      rewritten = changed === text ? written : JSON.stringify(changed);
    }
    if (rewritten === written) continue;
    result += json.slice(done, token.index) + rewritten;
    done = tokens.lastIndex;
  }
  return result + json.slice(done);
}

/** Where the string that opens at `start` closes, or else where its line ends. */
export function closingQuote(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== text[start] && text[at] !== "\n") at += text[at] === "\\" ? 2 : 1;
  return Math.min(at, text.length);
}
