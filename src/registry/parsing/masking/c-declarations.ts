// Reduces C and C++ to their declarations. With no preprocessor, a macro is a syntax error wherever it does not look
// like a call, so function bodies are blanked, and so are the macros that decorate a declaration.
import { blank } from "./blank.ts";
import { maskConditionals, OPAQUE } from "./conditionals.ts";

const NAME = String.raw`(?:_*[A-Z][A-Z\d_]{2,}|__[a-z]\w*)\b`;
const ARGUMENTS = String.raw`\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`;
const MACRO = String.raw`\b${NAME}(?:[ \t]*${ARGUMENTS})?`;
const QUALIFIER = String.raw`(?:const|noexcept|override|final)\b`;
const TYPE_WORD = String.raw`(?:class|struct|union|enum|static|extern|inline|virtual|explicit|constexpr|typedef|template|namespace|using|void|char|short|int|long|float|double|bool|signed|unsigned|auto)\b`;

/** Where a macro stands in a declaration's heading, which is its text up to `;` or `{`. */
const DECORATIONS = [
  // class EXPORT Store {
  String.raw`(?<=\b(?:class|struct|union)\s+)${MACRO}(?=\s+(?!final\b)\w[\w:]*\s*(?:final\s*)?(?:\{|:[^:]))`,
  // void get() const LOCKED(mutex);
  String.raw`(?<=\w\s*${ARGUMENTS}\s*(?:${QUALIFIER}\s*)*)(?<!^\s*${MACRO}\s*)(?:${MACRO}\s*)+(?=[{;:=]|${QUALIFIER})`,
  // int size GUARDED_BY(mutex);
  String.raw`(?<=[\w>*&][\s*&]+(?!${TYPE_WORD}|const\b)[a-z]\w*\s+)${NAME}\s*${ARGUMENTS}(?=\s*[;=])`,
  // EXPORT int get(), and BEGIN_DECLS or Q_OBJECT before anything
  String.raw`(?<=^\s*(?:(?:public|private|protected):\s*)?(?:(?:static|extern|inline)\s+)*)(?:${MACRO}\s+)+(?=${TYPE_WORD}|const\s+[\w:]+[\s*&<]+\w|\}|(?:public|private|protected)\b|[\w:]+(?:<[^;(]*>)?[\s*&]+(?!${NAME})[\w:~]+\s*[(;=[])`,
  // int WINAPI get()
  String.raw`(?<=(?:\*|\b(?:void|char|int|long|bool|\w+_t|${NAME})\s)\s*)${NAME}(?=[\s*]+\w+\s*\()`,
  // void printflike(1, 2) log()
  String.raw`\b\w+\([\d, ]+\)(?=\s+\w+\s*\()`,
  // int get(__unused int key)
  String.raw`(?<=[(,]\s*)${NAME}(?=\s+\w+[\s*&]+\w)`,
  // LIST_OF(entry) entries;
  String.raw`(?<=^\s*(?:static\s+)?${NAME})${ARGUMENTS}(?=[ \t*]+[a-z]\w*\s*[;=[])`,
  // DEFINE_FLAG(int, size, 3); where a constructor would have a type and a name after the comma
  String.raw`(?<=^${NAME})\([^()]*,\s*\w*\s*(?:,[^()]*)?\)(?=\s*;)`,
].map((pattern) => new RegExp(pattern, "g"));

const LONGEST_HEADING = 1000;
/** The heading of a function's body or of an initial value, as opposed to that of a type or a namespace. */
const BEFORE_CODE = new RegExp(
  String.raw`(?:[)=]|\)[\s&]*(?:(?:${QUALIFIER}|try\b)[\s&]*)*|\)[^()]*->[^()]*|^\s*)\s*\{$`,
);

export function maskC(source: string): string {
  // The grammar ends a `#define` at its first comment.
  const text = maskConditionals(source).replace(OPAQUE, (part) =>
    /^\s*#/.test(part) ? part.replace(/\/\*.*?\*\//g, blank) : part,
  );
  const code = text.replace(OPAQUE, blank);
  const masked = text.split("");
  const hide = (start: number, end: number): void => {
    for (let at = start; at < end; at++) if (masked[at] !== "\n") masked[at] = " ";
  };

  const ends = /[;{}]|$/g;
  for (let start = 0; start < code.length; ) {
    ends.lastIndex = start;
    const end = ends.exec(code)?.index ?? code.length;
    const written = code.slice(start, end + 1).trimStart();
    const offset = Math.min(end + 1, code.length) - written.length;
    const heading = withoutDecorations(written, (at, length) => hide(offset + at, offset + at + length));
    start = end + 1;
    if (!BEFORE_CODE.test(heading.slice(-LONGEST_HEADING))) continue;
    const close = closingBrace(code, end);
    hide(start, close);
    start = close + 1;
  }
  return masked.join("");
}

function withoutDecorations(heading: string, onBlank: (at: number, length: number) => void): string {
  if (heading.length > LONGEST_HEADING || !/[A-Z][A-Z\d_]{2}|__|\(\d/.test(heading)) return heading;
  return DECORATIONS.reduce(
    (left, decoration) =>
      left.replace(decoration, (macro, at: number) => {
        onBlank(at, macro.length);
        return blank(macro);
      }),
    heading,
  );
}

/** Where the brace at `open` is closed. If it never is, that is taken to be at once, and the grammar does its best. */
function closingBrace(code: string, open: number): number {
  let depth = 0;
  for (let at = open; at < code.length; at++) {
    if (code[at] === "{") depth++;
    else if (code[at] === "}" && --depth === 0) return at;
  }
  return open;
}
