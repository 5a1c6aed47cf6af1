// Measures how redaction's time grows with its input, and how many lines of real code it changes.
// Usage: npm run bench:redaction -- [--show] [FOLDER]...    With folders it measures the lines, else the time.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { redact } from "../src/core/redaction.ts";

const SMALL = 50_000;
/** Ten times the input takes 10 times as long if linear, and 100 times if quadratic. */
const WORST_RATIO = 30;
const SOURCE = /\.(?:[cm]?[jt]sx?|json|md|ya?ml|toml|sh|py|go|rs|c|cc|h|sql)$/;

const folders = process.argv.slice(2).filter((argument) => argument !== "--show");
if (folders.length === 0) measureTime();
for (const folder of folders) measureLines(folder, process.argv.includes("--show"));

function measureTime() {
  const [begin, end] = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----\n`);
  const units = [
    ...[
      "a",
      "aB3",
      " ",
      "\n",
      "\\",
      '"',
      "[",
      "-",
      "%41",
      "\x1b[",
      "\\u005c",
      "eyJ-",
      "eyJaaaaaaaaa.",
      "sk-",
    ],
    ...[
      "password",
      "password=",
      "password=$",
      'password="',
      "password: a.b(",
      "token=a ",
      "secret=hunter22 ",
    ],
    ...[
      "://a:",
      "://a:b@",
      ":a",
      "curl -u ",
      "mysql -p",
      " -p ",
      "--token ",
      "Bearer ",
      "cookie: a=",
      "<key>",
    ],
    ...[
      "authorization: ",
      "machine ",
      "name: a ",
      "password is ",
      "set the password for a to ",
      "use a as the token ",
      "PIN in ",
      '{"a":1}\n',
      '{"}\n',
      begin,
      end,
      begin + end,
    ],
    'const user = await find({ name: "a", token });\n',
  ];
  const frames = {
    alone: (text) => text,
    "as a value": (text) => `password: "${text}`,
    "in a key": (text) => `${begin}${text}${end}`,
    "in JSON": (text) => JSON.stringify({ text: JSON.stringify([text]) }),
  };
  const rows = units.flatMap((unit) =>
    Object.entries(frames).map(([frame, framed]) => {
      const [small, large] = [SMALL, SMALL * 10].map((size) =>
        cpuMs(framed(unit.repeat(size / unit.length))),
      );
      // Below a millisecond the clock says little.
      return {
        unit,
        frame,
        "ms at 500 KB": Math.round(large),
        ratio: +(large / Math.max(small, 1)).toFixed(1),
      };
    }),
  );
  const highest = (column) => rows.toSorted((a, b) => b[column] - a[column]).slice(0, 5);
  console.log(
    `${rows.length} inputs, each at 50 KB and 500 KB. The highest ratios, the slowest, and plain code:`,
  );
  console.table([...highest("ratio"), ...highest("ms at 500 KB"), rows.at(-4)]);
  if (highest("ratio")[0].ratio > WORST_RATIO) process.exitCode = 1;
}

function cpuMs(text) {
  const once = () => {
    const before = process.cpuUsage();
    redact(text);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  };
  return Math.min(once(), once());
}

function measureLines(folder, show) {
  const total = { files: 0, lines: 0, changed: 0 };
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || !SOURCE.test(entry.name)) continue;
    const path = join(entry.parentPath, entry.name);
    const text = readFileSync(path, "utf8");
    const [before, after] = [text, redact(text)].map((each) => each.split("\n"));
    total.files++;
    total.lines += before.length;
    for (const [index, line] of before.entries()) {
      if (line === after[index]) continue;
      total.changed++;
      const at = Math.max(0, (after[index] ?? "").indexOf("[REDACTED") - 45);
      if (show) console.log(`${path}:${index + 1}\t${line.slice(at, at + 110).trim()}`);
    }
  }
  console.log(`${folder}: ${total.changed} of ${total.lines} lines changed, in ${total.files} files`);
}
