// The text that a command spells out and prints, which is how an agent states its plan in a call.
import { type Command, parse, type Redirection, type SyntaxNode, type Word } from "unbash";
import { MAX_SOURCE_BYTES } from "./limits.ts";
import { readWord } from "./words.ts";

const ECHO_OPTION = /^-[neE]+$/;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\" };

/**
 * What `source` prints if it is only `echo`, `printf` and `cat` of a here-document, with every word written
 * out: no variable, substitution, glob or file. Call it on a command that is proven read-only.
 */
export function printedText(source: string): string | undefined {
  return textOf(parse(source));
}

function textOf(node: SyntaxNode): string | undefined {
  if (node.type === "Statement") return textOf(node.command);
  if (node.type === "Command") return textOfCommand(node);
  const isSequence =
    node.type === "Script" || (node.type === "AndOr" && node.operators.every((each) => each === "&&"));
  return isSequence ? allKnown(node.commands.map(textOf))?.join("") : undefined;
}

function textOfCommand({ name, prefix, args, redirects }: Command): string | undefined {
  const words = allKnown(
    [name, ...args].map((word) => (word?.type === "Word" ? literalOf(word) : undefined)),
  );
  const inputs = allKnown(redirects.filter(({ operator }) => operator.startsWith("<")).map(textOfInput));
  if (!words || !inputs || prefix.some(({ type }) => type === "Assignment")) return undefined;
  const [program, ...operands] = words;
  if (program === "echo") return echo(operands);
  if (program === "printf") return printf(operands);
  return program === "cat" && operands.every((operand) => operand === "-") ? inputs.at(-1) : undefined;
}

function textOfInput(redirect: Redirection): string | undefined {
  if (redirect.type === "HereString") {
    const text = redirect.target && literalOf(redirect.target);
    return text && `${text}\n`;
  }
  if (redirect.type !== "HereDoc") return undefined;
  const { operator, delimiter, body } = redirect;
  const text = operator === "<<-" ? body.text.replace(/^\t+/gm, "") : body.text;
  if (delimiter?.quoted) return text;
  return /[$`]/.test(text.replace(/\\./g, "")) ? undefined : text.replace(/\\([$`\\])/g, "$1");
}

/** What `echo` prints. zsh and sh read escapes without `-e`, and a block written on one line relies on that. */
function echo(args: string[]): string {
  const firstOperand = args.findIndex((arg) => !ECHO_OPTION.test(arg));
  const options = args.slice(0, firstOperand === -1 ? args.length : firstOperand);
  const text = args.slice(options.length).join(" ");
  const readsEscapes = options.some((option) => option.includes("e")) || /^[^"\n]*\\n/.test(text);
  const ending = options.some((option) => option.includes("n")) ? "" : "\n";
  return (readsEscapes ? withoutEscapes(text) : text) + ending;
}

/** What `printf` prints. The format is used again until the values run out. */
function printf(args: string[]): string {
  const [format = "", ...values] = args[0] === "--" ? args.slice(1) : args;
  const fillIn = (directive: string): string => {
    if (directive === "%%") return "%";
    const value = values.shift() ?? "";
    return directive.endsWith("b") ? withoutEscapes(value) : value;
  };
  const template = withoutEscapes(format, { ...ESCAPES, '"': '"' });
  let text = "";
  let valuesBefore: number;
  do {
    valuesBefore = values.length;
    text += template.replace(/%%|%[-\d.]*[a-z]/g, fillIn);
  } while (values.length > 0 && values.length < valuesBefore && text.length < MAX_SOURCE_BYTES);
  return text;
}

function withoutEscapes(text: string, escapes: Record<string, string> = ESCAPES): string {
  return text.replace(/\\(.)/g, (written, letter: string) => escapes[letter] ?? written);
}

function literalOf(word: Word): string | undefined {
  return readWord(word, () => false)?.literal;
}

function allKnown(texts: (string | undefined)[]): string[] | undefined {
  return texts.every((text) => text !== undefined) ? texts : undefined;
}
