import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder of these files, for tests that start no program. */
export function folderOf(files = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tether-files-")));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A text as editors save it. */
export const savedForms = (text) => [
  ["clean", text],
  ["with a BOM and CRLF", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["with blank lines around it", `\n\n${text}\n\n`],
  ["as UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le")],
];
