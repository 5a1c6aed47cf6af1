// Scripts that may write, but only where they run: no path holds a slash, `..` or `~`, and none reaches a network.
import fc from "fast-check";
import { shellQuote } from "../../../src/core/text.ts";

const OPERANDS = "a.txt b.txt out src . * *.txt -* - -- $x {a,b}.txt {-o,out}";
const FILTERS = "cat sed sort uniq rm -n -i -o p";
const ARGUMENTS = {
  cat: "-n",
  echo: "-n -e hi",
  file: "-b -C -m --comp",
  find: "-name -delete -fprint -fls -printf -print -o -newer -type f ! -maxdepth 1",
  printf: "%s %d %n -v x 1",
  read: "-r -d x",
  sed: "-n -e -i -s -E -ni --in-place --expression=p --expression=wout p 1d wout 1{p;wout s,o,x, s,o,x,wout s,[,],x,wout",
  sort: "-o -oout -ro -k 1 -t -u --output=out --out --key",
  test: "-f -n = -v",
  uniq: "-c -f 1 -w --count",
  awk: "-F, -v x=1 -f -i inplace -o -e -- 1 {print} {print>1}",
  xxd: "-r -l 1 -ps -s -c -i",
  tar: "tf -tf -cf xf -t -v a.tar --index-file=out",
  gzip: "-c -d -dc -l -k a.gz",
  env: `LC_ALL=C -S -u ${FILTERS}`,
  "timeout 9": FILTERS,
  "ls | xargs": `-0 -n1 -L1 -I{} -Ip {} ${FILTERS}`,
  "ls | xargs -I{} sort": "{} a{} -o -r",
  "ls | xargs sed -n p": "-s -e p",
  "git clean": "-n -f -d -e -nf",
  "git symbolic-ref": "HEAD -d --short -m",
  git: "-C --no-pager status log diff branch new stash",
  "git branch":
    "new -l --list -a -v -d -m -c --contains --merged --sort refname --format --color --abbrev HEAD",
  "git tag": "new -l -n -n1 -f --contains --points-at --sort refname --column HEAD",
  "git config":
    "a.b c get list set --get --get-all --unset --add -l -f --file --type bool --default --global",
  "git diff": "--output=out --output --outp=out --stat -S -O --no-index HEAD",
  "git log": "--output=out --output -1 -p -n --grep --format=%h HEAD",
  "git stash": "list show drop pop -p --output=out",
  "git reflog": "show expire delete --all --expire=now -1 HEAD",
  "git remote": "-v add get-url new",
  "git worktree": "list add prune",
};

const quoted = (word) => (/[;[>]/.test(word) ? `'${word}'` : word);
const SPELLINGS = [
  (word) => `'${word}'`,
  (word) => `"${word}"`,
  (word) => `$'${word}'`,
  (word) => `''${quoted(word)}`,
  (word) => `\\\n${quoted(word)}`,
  (word) => `$(echo '${word}')`,
  (word) => `"$(echo '${word}')"`,
  (word) => `\${y:-${quoted(word)}}`,
  (word) => `{${quoted(word)},}`,
];
const TAILS = [
  "> out",
  ">> a.txt",
  "2>&1",
  ">&out",
  "<> out",
  "< a.txt",
  "<<< hi",
  "# > out",
  "\\> out",
  "'>' out",
];
const JOINS = [
  (a, b) => `${a} | ${b}`,
  (a, b) => `${a} && ${b}`,
  (a, b) => `${a}\n${b}`,
  (a, b) => `( ${a} ) || { ${b}; }`,
  (a, b) => `${a} "$( ${b} )"`,
  (a, b) => `${a} \`${b}\``,
  (a, b) => `${a} <<E\n$( ${b} )\nE`,
  (a, b) => `${a} <<'E'\n${b}\nE`,
  (a, b) => `${a} #\\\n${b}`,
  (a, b) => `if ${a}; then ${b}; fi`,
  (a, b) => `for x in -i -oout -delete; do ${a}; ${b}; done`,
  (a) => `x='-o out'; ${a}`,
  (a) => `cd src; ${a}`,
  (a) => `for x in *; do ${a} "$x"; done`,
  (a) => `for x in *.txt; do ${a} "$x"; done`,
  (a) => `find . -name '*t' -exec ${a} {} +`,
  (a) => `find . -name '-*' -exec ${a} {} \\;`,
  (a) => `sh -c ${shellQuote(a)}`,
  (a, b) => `case a in b) ${a};; *) ${b};; esac`,
];

const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 4 }, rare);
const oneOf = (table) => fc.constantFrom(...table.split(" "));

const command = fc.oneof(
  ...Object.entries(ARGUMENTS).map(([program, own]) => {
    const word = fc
      .tuple(
        fc.oneof(oneOf(own), oneOf(own), oneOf(OPERANDS)),
        mostly(fc.constant(quoted), fc.constantFrom(...SPELLINGS)),
      )
      .map(([text, spell]) => spell(text));
    return fc
      .tuple(
        fc.array(word, { minLength: 1, maxLength: 5 }),
        mostly(fc.constant(""), fc.constantFrom(...TAILS)),
      )
      .map(([words, tail]) => [program, ...words, tail].join(" "));
  }),
);

export const scriptInFolder = fc.oneof(
  command,
  fc.tuple(fc.constantFrom(...JOINS), command, command).map(([join, a, b]) => join(a, b)),
);

// Pieces that hide a write from a reader who is wrong about where a string, regex, comment or print ends.
const AWK_VALUES = [
  "1",
  "a",
  "$1",
  "a++",
  "length",
  "(a)",
  "b[1]",
  '"x"',
  '"\\""',
  '"#"',
  '";"',
  '"/"',
  '/"/',
  "/;/",
  "/#/",
  "/\\//",
  '/[/]"/',
  '/[\\]"]/',
  "/=/",
  '/[\\/"]/',
  "/[a]/",
];
const AWK_GLUE = [" ", "", " / ", "/", " /= ", ", ", ",\n", "\n", "; ", " > ", " && ", " ||\n", " # "];
const AWK_STARTS = ["", "print ", "printf ", "a = ", "if (1) ", "if (1) print "];
const AWK_ENDS = [
  "",
  ' > "out"',
  '\n> "out"',
  ' | "tee out"',
  '; system("touch out")',
  ' system("touch out")',
];
const AWK_CLOSERS = ["", ' #"', " #/", "; a = a / 1", '; a = "/"'];

const awkStatement = fc
  .tuple(
    fc.constantFrom(...AWK_STARTS),
    fc.constantFrom(...AWK_VALUES),
    fc.array(fc.tuple(fc.constantFrom(...AWK_GLUE), fc.constantFrom(...AWK_VALUES)), { maxLength: 2 }),
    fc.constantFrom(...AWK_ENDS),
    fc.constantFrom(...AWK_CLOSERS),
  )
  .map((pieces) => pieces.flat(2).join(""));

/** The arguments of an awk command whose program mentions the file `out`. */
export const awkArguments = awkStatement
  .filter((statement) => statement.includes("out"))
  .map((statement) => `${shellQuote(`{ a = 1; ${statement}\n}`)} a.txt`);
