// How well the registry reads real projects: the files that parse, and the functions and types of Universal Ctags that it
// finds. For Swift, Vue and Svelte, which ctags does not know, the reference is each line that starts with a keyword
// such as `func` or `function`. Usage: npm run bench:languages -- [--misses] FOLDER...
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { parseArgs } from "node:util";
import { nameSet } from "../src/core/text.ts";
import { listFiles } from "../src/registry/indexing/listing.ts";
import { isBinaryOrHuge, isGenerated } from "../src/registry/indexing/skipped-files.ts";
import { outlined } from "../src/registry/parsing/definitions.ts";
import { grammarOf, syntaxOf } from "../src/registry/parsing/grammars.ts";
import { jobFor } from "../src/registry/parsing/jobs.ts";
import { parse, startParser } from "../src/registry/parsing/parse.ts";

const CTAGS_LANGUAGES = {
  c: "C",
  cpp: "C++",
  c_sharp: "C#",
  ruby: "Ruby",
  php: "PHP",
  kotlin: "Kotlin",
  bash: "Sh",
};
const KINDS = nameSet(
  "function method singletonMethod class struct union enum interface trait module object",
);
const KEYWORD_LINE =
  /^\s*(?:(?:@\w+(?:\([^)]*\))?|[a-z]+) )*(?:func|function|class|struct|enum|protocol|interface) `?(?!func\b|var\b)(\w+)`?\s*(?:[(<:{]|extends|$)/;
const FEWEST_FILES = 10;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { misses: { type: "boolean" } },
});
if (positionals.length === 0) {
  console.error("Usage: npm run bench:languages -- [--misses] FOLDER...");
  process.exit(1);
}

await startParser();
console.log("| Project | Language | Files | Parse cleanly | Reference | Found | Same last line |");
for (const folder of positionals)
  for (const [language, files] of await filesByLanguage(folder))
    if (files.length >= FEWEST_FILES)
      console.log(`| ${basename(folder)} | ${language} | ${await measure(language, files)} |`);

async function filesByLanguage(folder) {
  const groups = new Map();
  for (const name of (await listFiles(folder)).keys()) {
    const path = join(folder, name);
    const syntax = syntaxOf(path);
    const source = syntax === "text" ? "" : readOrEmpty(path);
    const language = syntax === "component" ? extname(path).slice(1) : grammarOf(syntax, source);
    const isMeasured = language in CTAGS_LANGUAGES || ["swift", "vue", "svelte"].includes(language);
    if (!isMeasured || isBinaryOrHuge(source) || isGenerated(source)) continue;
    groups.set(language, [...(groups.get(language) ?? []), { path, source }]);
  }
  return groups;
}

async function measure(language, files) {
  const reference = language in CTAGS_LANGUAGES ? tagsOf(language, files) : files.flatMap(keywordLinesOf);
  const count = { clean: 0, found: 0, withEnd: 0, sameEnd: 0 };
  for (const { path, source } of files) {
    const outline = await parse(jobFor("outline", path, source), (definitions, root) => {
      if (!root.hasError) count.clean++;
      return definitions.map(outlined);
    });
    for (const { name, line, end } of reference.filter((tag) => tag.path === path)) {
      const found = outline.findLast(
        ({ symbol, firstLine, lastLine }) => isCalled(symbol, name) && firstLine <= line && line <= lastLine,
      );
      if (found) count.found++;
      if (found && end) count.withEnd++;
      if (found && found.lastLine === end) count.sameEnd++;
      else if (values.misses && (!found || end))
        console.log(
          `${path}:${line} ${name} ${found ? `ends at ${found.lastLine}, not ${end}` : "is missed"}`,
        );
    }
  }
  const shares = [share(count.found, reference.length), share(count.sameEnd, count.withEnd)];
  return [files.length, share(count.clean, files.length), reference.length, ...shares].join(" | ");
}

/** The functions and types that ctags finds. */
function tagsOf(language, files) {
  const options = ["--output-format=json", "--fields=+ne", "--extras=-{anonymous}", "--sort=no", "-L", "-"];
  const input = files.map(({ path }) => path).join("\n");
  return execFileSync("ctags", [`--language-force=${CTAGS_LANGUAGES[language]}`, ...options], {
    input,
    maxBuffer: 2 ** 30,
  })
    .toString()
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .filter((tag) => isDefinition(tag, language))
    .map((tag) => ({ ...tag, name: expectedName(tag, language) }));
}

/** ctags also takes for functions a macro that writes a heading, a Kotlin lambda's parameter, and shell's `a=()`. */
function isDefinition({ kind, name, pattern }, language) {
  if (!KINDS.has(kind) || /^__anon/.test(name) || (language === "bash" && name.endsWith("="))) return false;
  if (language === "kotlin")
    return (
      /\b(?:fun|class|interface|object) /.test(pattern) &&
      pattern.includes(name) &&
      !/companion object/.test(pattern)
    );
  return !(["c", "cpp"].includes(language) && kind === "function" && /^[A-Z][A-Z\d_]{2,}$/.test(name));
}

/** A member of a C++ class must have the class's name too. One of a C# class need not have its interface's. */
function expectedName({ name, scope, scopeKind }, language) {
  if (language === "c_sharp") return name.split(".").at(-1);
  return language === "cpp" && scopeKind === "class" ? `${scope.split("::").at(-1)}.${name}` : name;
}

function keywordLinesOf({ path, source }) {
  return source.split("\n").flatMap((text, row) => {
    const name = KEYWORD_LINE.exec(text)?.[1];
    return name ? [{ path, name, line: row + 1 }] : [];
  });
}

function isCalled(symbol, name) {
  const plain = (text) => `.${text.replaceAll("::", ".").replace(/[\s`]|\(\)/g, "")}`;
  return plain(symbol).endsWith(plain(name));
}

function readOrEmpty(path) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function share(part, whole) {
  return whole === 0 ? "" : `${((100 * part) / whole).toFixed(1)}%`;
}
