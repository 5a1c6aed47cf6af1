import { names } from "../../core/text.ts";
import type { Argument } from "./argument.ts";
import { type AllowedOptions, parseArguments } from "./options.ts";

const OPTIONS: AllowedOptions = { flags: [], valued: ["-F", "-v"], order: "options first" };

// Left out: a lone `|`, gawk's `@`, continued lines, and a number that runs into a name, as in `1system()`.
const TOKEN =
  /[ \t]+|#[^\n\\]*|"(?:\\.|[^"\\\n])*"|[A-Za-z_]\w*|(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?(?![\w.])|\|\||\+\+|--|[-+*/%^!<>=~?:&,;$(){}[\]\n]/y;
// Awks differ on whether a bare slash in brackets ends a regular expression, and on where the brackets end.
const REGEX = /\/(?:\\.|\[(?!\^?\])(?:\[:[a-z]+:\]|\\[^[\]\n]|[^[\]\\\n/])+\]|[^\\[\n/])*\//y;
const RUNS_CODE = names("extension system");
const CONDITIONS = names("for if switch while");
// After these, awks differ on whether a slash divides or starts a regular expression.
const BEFORE_UNCLEAR_SLASH = names(`++ -- $ BEGIN BEGINFILE END ENDFILE break case continue default delete do
  else exit func function getline in length next nextfile print printf return`);

/** Whether `awk` only reads its input and prints to standard output. */
export function isReadOnlyAwk(args: readonly Argument[]): boolean {
  const program = parseArguments(args, OPTIONS)?.operands[0]?.literal;
  // To gawk, a file under /inet is a network connection.
  if (program === undefined || args.some(({ prefix }) => prefix.includes("/inet"))) return false;
  const tokens = splitTokens(program);
  return tokens !== undefined && !tokens.some((token) => RUNS_CODE.includes(token)) && !redirects(tokens);
}

/** A program's tokens without spaces and comments, or nothing unless every awk would split it alike. */
function splitTokens(program: string): string[] | undefined {
  const tokens: string[] = [];
  const beforeOpenParentheses: string[] = [];
  let isSlashUnclear = false;
  for (let at = 0; at < program.length; ) {
    const previous = tokens.at(-1) ?? "";
    const isSlash = program[at] === "/";
    if (isSlash && (isSlashUnclear || (endsValue(previous) && program[at + 1] === "="))) return undefined;
    const pattern = isSlash && !endsValue(previous) ? REGEX : TOKEN;
    pattern.lastIndex = at;
    const token = pattern.exec(program)?.[0];
    if (token === undefined) return undefined;
    at += token.length;
    if (/^[ \t#]/.test(token)) continue;
    tokens.push(token);
    if (token === "(") beforeOpenParentheses.push(previous);
    const endsCondition = token === ")" && CONDITIONS.includes(beforeOpenParentheses.pop() ?? "");
    isSlashUnclear = endsCondition || pattern === REGEX || BEFORE_UNCLEAR_SLASH.includes(token);
  }
  return tokens;
}

/** Whether a print statement holds a `>` outside parentheses. Anywhere else it compares. */
function redirects(tokens: readonly string[]): boolean {
  let depthInPrint: number | undefined;
  for (const [index, token] of tokens.entries()) {
    if (token === "print" || token === "printf") depthInPrint = 0;
    else if (depthInPrint === undefined) continue;
    else if (token === "(") depthInPrint++;
    else if (token === ")") depthInPrint--;
    else if (depthInPrint > 0) continue;
    else if (token === ">") return true;
    else if (token === ";" || token === "}" || (token === "\n" && endsValue(tokens[index - 1] ?? "")))
      depthInPrint = undefined;
  }
  return false;
}

function endsValue(token: string): boolean {
  return /^[\w.")\]]/.test(token);
}
