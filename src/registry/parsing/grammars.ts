import { extname } from "node:path";
import { names } from "../../core/text.ts";

const EXTENSIONS = {
  javascript: "js jsx mjs cjs",
  typescript: "ts mts cts",
  tsx: "tsx",
  python: "py pyi",
  go: "go",
  rust: "rs",
  java: "java",
  "c-sharp": "cs",
  ruby: "rb",
  php: "php",
};
export type Grammar = keyof typeof EXTENSIONS;

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([grammar, extensions]) =>
    names(extensions).map((extension) => [`.${extension}`, grammar as Grammar]),
  ),
);

export function grammarOf(path: string): Grammar | undefined {
  return BY_EXTENSION.get(extname(path));
}

/** How a file is parsed. "code" is a programming language with no grammar here. */
export type Syntax = Grammar | "code" | "text";

const OTHER_CODE =
  /\.(?:kts?|swift|c|cc|cpp|h|hpp|m|scala|sh|vue|svelte|dart|exs?|lua|zig|hs|ml|clj|sql|s?css)$/;

export function syntaxOf(path: string): Syntax {
  return grammarOf(path) ?? (OTHER_CODE.test(path) ? "code" : "text");
}
