// What a name looks like: a path, a symbol, or just a word.

export interface ParsedTarget {
  path: string;
  symbol: string | undefined;
}

const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|swift|rb|php|cs|[ch](?:pp|xx)?|cc|hh|scala|sh|vue|svelte)$/;
const OTHER_FILE = /\.(?:json|ya?ml|toml|xml|md|txt|csv|html|s?css|sql|proto|graphql|ini|cfg|conf|lock)$/;
const BARE_FILE = /(?:^|\/)(?:(?:Docker|Make|Proc|Just)file|LICENSE|CODEOWNERS)$/;
const IDENTIFIER = /^[\p{L}_$][\p{L}\p{N}_$]*(?:\.#?[\p{L}_$][\p{L}\p{N}_$]*)*[?!]?$/u;
const PRODUCT_NAME =
  /^(?:(?:Java|Type)Script|Git(?:Hub|Lab)|Open[A-Z]+|WebSockets?|\w*(?:SQL|QL|DB|OS)|gRPC|node\.js|[A-Z]\w*\.js)$/;

/** Splits `path#Symbol` or `path.ext:Symbol`, dropping a line number or a remark after either. */
export function parseTarget(written: string): ParsedTarget {
  const bare = written.replaceAll("`", "").replace(/ (?:\(|[-–—] ).*/, "");
  const divider = /#|(?<=\.\w{1,6})::?/.exec(bare);
  if (!divider) return { path: bare.trim(), symbol: undefined };
  const symbol = normalSymbol(bare.slice(divider.index + divider[0].length));
  const isLines = /^(?:\*?|L?\d+(?:[-:]L?\d+)?)$/.test(symbol);
  return { path: bare.slice(0, divider.index).trim(), symbol: isLines ? undefined : symbol };
}

/**
 * A symbol in its dotted form: `Reply.prototype.send()`, `Reply#send`, `Reply->send` and `void Reply<T>::send()` are
 * all `Reply.send`.
 */
export function normalSymbol(written: string): string {
  return written
    .replace(/(?<=\w)<[^<>]*>/g, "")
    .replace(/^[\w\s:*&]*[\s*&](?=[\w:~.]+\()|\(.*/g, "")
    .replace(
      /^\s*(?:class|def|enum|fn|func?|function|interface|module|object|protocol|struct|trait|type) /,
      "",
    )
    .replace(/^(?:(?:\$\w+)?->|::|\\+)/, "")
    .replace(/(?:::|->)\$?|\\+|(?<=\w)#/g, ".")
    .replace(/^self\./, "")
    .replace(/\.(?:prototype|Companion|self)\./g, ".")
    .trim();
}

export function lastPart(symbol: string): string {
  return symbol.slice(symbol.lastIndexOf(".") + 1);
}

/** Whether this could name a file, even one that does not exist yet. */
export function looksLikeFile(name: string): boolean {
  return (
    [SOURCE_FILE, OTHER_FILE, BARE_FILE].some((pattern) => pattern.test(name)) && !PRODUCT_NAME.test(name)
  );
}

/** Whether this could be one of the repository's own symbols, and not the language's or a product's name. */
export function couldBeSymbol(name: string): boolean {
  return IDENTIFIER.test(name) && !PRODUCT_NAME.test(name) && !looksLikeFile(name);
}

/** Whether this is no ordinary word: camelCase, PascalCase with two humps, snake_case or `Type.member`. */
export function isShapedLikeCode(name: string): boolean {
  return /\p{Ll}\p{Lu}|[\p{L}\p{N}]_\p{L}|^\p{Lu}\p{L}+\.\p{L}{2}/u.test(name);
}

export function isBuiltIn(symbol: string): boolean {
  return (symbol.split(".")[0] ?? "") in globalThis;
}
