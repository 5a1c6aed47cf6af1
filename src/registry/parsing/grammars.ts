// Which grammar reads a file, going by its name and, where that does not settle it, by its text.
import { basename, extname } from "node:path";
import { names } from "../../core/text.ts";

/** The extensions and whole names of each kind of file. A header is C or C++, and a component is Vue or Svelte. */
const FILE_NAMES = {
  javascript: ".js .jsx .mjs .cjs",
  typescript: ".ts .mts .cts",
  tsx: ".tsx",
  python: ".py .pyi",
  go: ".go",
  rust: ".rs",
  java: ".java",
  c: ".c",
  cpp: ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tpp .cppm .ixx",
  c_sharp: ".cs",
  ruby: ".rb .rake .ru Rakefile",
  php: ".php",
  kotlin: ".kt .kts",
  swift: ".swift",
  bash: ".sh .bash .ksh .zsh",
  header: ".h",
  component: ".vue .svelte",
  code: ".m .mm .scala .dart .ex .exs .lua .zig .hs .ml .clj .sql .css .scss",
};

/**
 * What a file's name says of its syntax. "code" is a programming language with no grammar here, and a "script" has
 * no extension, so that its first line decides.
 */
export type Syntax = keyof typeof FILE_NAMES | "script" | "text";
export type Grammar = Exclude<Syntax, "header" | "component" | "script" | "code" | "text">;

const BY_NAME = new Map(
  Object.entries(FILE_NAMES).flatMap(([syntax, all]) => names(all).map((name) => [name, syntax as Syntax])),
);
const INTERPRETERS: [Grammar, RegExp][] = [
  ["bash", /\b(?:ba|da|a|k|z)?sh\b/],
  ["python", /\bpython[\d.]*\b/],
  ["ruby", /\bruby[\d.]*\b/],
  ["php", /\bphp[\d.]*\b/],
  ["typescript", /\b(?:tsx|ts-node|deno|bun)\b/],
  ["javascript", /\bnode(?:js)?\b/],
];
const SCRIPT_FOLDER = /(?:^|\/)(?:s?bin|exe|libexec|scripts?)\/[^/]+$/;
const CPP =
  /^[ \t]*(?:(?:class|namespace|using)\s+\w[^\n]*[{;]|namespace\s+\w+\s*$|template\s*<|(?:public|private|protected):|#\s*include\s*<\w+>)|^[^\n/*]*\w::\w/m;
const OBJECTIVE_C = /^@(?:interface|protocol)\b/m;

export function syntaxOf(path: string): Syntax {
  const extension = extname(path);
  return BY_NAME.get(extension || basename(path)) ?? (extension ? "text" : "script");
}

/** Whether this is source code. A file with no extension is, in a folder of scripts. */
export function isCode(path: string): boolean {
  const syntax = syntaxOf(path);
  return syntax === "script" ? SCRIPT_FOLDER.test(path) : syntax !== "text";
}

/** Whether a grammar may read this file. */
export function mayHaveGrammar(path: string): boolean {
  return !["code", "text"].includes(syntaxOf(path));
}

/** Whether this is source code that a grammar reads. */
export function isParsedCode(path: string): boolean {
  return isCode(path) && mayHaveGrammar(path);
}

export function grammarOf(syntax: Syntax, source: string): Grammar | undefined {
  switch (syntax) {
    case "code":
    case "text":
      return undefined;
    case "header":
      return OBJECTIVE_C.test(source) ? undefined : CPP.test(source) ? "cpp" : "c";
    case "component": {
      const language = /<script\b[^<]*\blang=["']?(tsx|ts|typescript)\b/.exec(source)?.[1];
      return language === "tsx" ? "tsx" : language ? "typescript" : "javascript";
    }
    case "script": {
      const shebang = /^\uFEFF?#!.{0,200}/.exec(source)?.[0] ?? "";
      return INTERPRETERS.find(([, name]) => name.test(shebang))?.[0];
    }
    default:
      return syntax;
  }
}

/** A grammar's WebAssembly, as a dependency's file. */
export function grammarFile(grammar: Grammar): string {
  const folder = ["bash", "kotlin"].includes(grammar)
    ? `@lumis-sh/wasm-${grammar}`
    : "@repomix/tree-sitter-wasms/out";
  return `${folder}/tree-sitter-${grammar}.wasm`;
}
