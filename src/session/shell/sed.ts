import { names } from "../../core/text.ts";
import { type Argument, mayBeOption } from "./argument.ts";
import { type AllowedOptions, parseArguments } from "./options.ts";

const SCRIPT_OPTIONS = ["-e", "--expression"];
const OPTIONS: AllowedOptions = {
  flags: names("-E -n -r -s -u -z --null-data --quiet --regexp-extended --separate --silent"),
  valued: SCRIPT_OPTIONS,
  order: "mixed",
};

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/${regexUpTo("/")}/I?)`;
const RANGE = String.raw`${ADDRESS}(?: *, *(?:${ADDRESS}|[+~]\d+))? *(?:! *)?`;
const SUBSTITUTION = ["/", "|", "#", ",", "@"]
  .map((mark) => String.raw`s[${mark}]${regexUpTo(mark)}[${mark}](?:\\.|[^\\\n${mark}])*[${mark}][\dgiIp]*`)
  .join("|");
// Left out: w, W and e, and the commands whose text or label ends differently in GNU and BSD sed.
const ACTION = String.raw`(?:[=dDgGhHlnNpPqQx}]|${SUBSTITUTION}) *(?=[;\n}]|$)`;
const STEP = new RegExp(String.raw`[; \t\n]+|(?:${RANGE})?(?:\{|${ACTION})`, "gy");

/** Whether `sed` only selects, rewrites and prints lines. */
export function isReadOnlySed(args: readonly Argument[]): boolean {
  const parsed = parseArguments(args, OPTIONS);
  if (!parsed) return false;
  const scripts = parsed.options
    .filter(({ name }) => SCRIPT_OPTIONS.includes(name))
    .map(({ value }) => value);
  // BSD sed takes its first operand for the script even if an -e follows.
  const [first] = parsed.operands;
  const hasLateOption = first !== undefined && args.slice(args.indexOf(first)).some(mayBeOption);
  if (scripts.length === 0 || hasLateOption) scripts.push(first?.literal);
  return scripts.every((script) => script?.replace(STEP, "") === "");
}

/** Matches a regular expression with no delimiter inside brackets, where seds may differ on its end. */
function regexUpTo(mark: string): string {
  const brackets = String.raw`\[(?!\^?\])(?:\[:[a-z]+:\]|[^[\]\n${mark}])+\]`;
  return String.raw`(?:\\.|${brackets}|[^\\[\n${mark}])*`;
}
