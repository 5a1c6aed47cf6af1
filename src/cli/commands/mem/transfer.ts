// The subcommands that export and import what is remembered.
import { closeSync, createReadStream, lstatSync, openSync, readSync } from "node:fs";
import type { Command } from "commander";
import { codeOf, messageOf, TetherError } from "../../../core/errors.ts";
import { withRecords } from "../../../harness/records.ts";
import { ARCHIVE_FORMAT, MAX_ARCHIVE_MB, parseArchive } from "../../../memory/control/archive.ts";
import { exportArchive } from "../../../memory/control/export.ts";
import { type Imported, importArchive } from "../../../memory/control/import.ts";
import { sizeOf } from "../../../store/sqlite.ts";
import { decodeText, writePrivateFile } from "../../../system/files.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { tellUser } from "../../../system/stdio.ts";
import { addJsonCommand } from "../../declarations.ts";
import { alignColumns, type OutputOptions, print } from "../../views/output.ts";
import { withProgress } from "../../views/progress.ts";

const MAX_BYTES = MAX_ARCHIVE_MB * 1024 * 1024;
const EXPORT_OPENING = new RegExp(String.raw`^\s*\{\s*"format"\s*:\s*"${ARCHIVE_FORMAT}"`);

export function declareTransferCommands(mem: Command): void {
  addJsonCommand(
    mem,
    "export [file]",
    "print what is remembered as JSON, or write it to a private file",
    "mem export memory.json",
  ).action(exportTo);
  addJsonCommand(mem, "import <file>", "take in an export; - is standard input", "mem import memory.json")
    .option("--as-is", "for a backup of your own: keep threads active and their steps verified")
    .action(importFrom);
}

async function exportTo(file: string | undefined, options: OutputOptions): Promise<void> {
  const archive = await withRecords(process.cwd(), ({ database }) =>
    withProgress("exporting", () => exportArchive(database), sizeOf(database)),
  );
  const text = `${JSON.stringify(archive, null, 2)}\n`;
  if (Buffer.byteLength(text) > MAX_BYTES)
    tellUser(
      `this export is over the ${MAX_ARCHIVE_MB} MB that can be imported. \`tether mem prune\` shrinks it.`,
    );
  if (file === undefined || file === "-") return print({ json: true }, archive, () => []);
  write(file, text);
  const { format, version, sessions, ...lists } = archive;
  const counts = Object.entries(lists).map(([what, items]) => [what, items.length]);
  print(options, { file, ...Object.fromEntries(counts) }, () => [
    `Wrote ${file} (${counts.map((count) => count.join(": ")).join(", ")}).`,
  ]);
}

async function importFrom(file: string, options: OutputOptions & { asIs?: boolean }): Promise<void> {
  refuseIfWrapped("mem import");
  const source = file === "-" ? "standard input" : file;
  const bytes = await read(file, source);
  const archive = await withProgress(
    `checking ${source}`,
    () => parseArchive(decodeText(bytes, source), source),
    bytes.length,
  );
  const { asIs = false } = options;
  const imported = await withRecords(process.cwd(), ({ database }) =>
    withProgress(`importing ${source}`, () => importArchive(database, archive, { asIs }), bytes.length),
  );
  print(options, imported, () => describeImport(imported, asIs));
}

function write(file: string, text: string): void {
  try {
    const existing = lstatSync(file, { throwIfNoEntry: false });
    // Anything but a plain file would be replaced, and not written to.
    if (existing?.isFile() === false) throw new Error("it is a folder, a link or a device");
    if (existing?.size && !isExport(file))
      throw new Error("it exists and is not an earlier export, so it was left as it is");
    writePrivateFile(file, text);
  } catch (error) {
    throw new TetherError(
      `cannot write ${file}: ${messageOf(error)}. Name another file, or none to print it.`,
    );
  }
}

function isExport(file: string): boolean {
  const opening = Buffer.alloc(256);
  const descriptor = openSync(file, "r");
  try {
    return EXPORT_OPENING.test(opening.toString("utf8", 0, readSync(descriptor, opening)));
  } finally {
    closeSync(descriptor);
  }
}

async function read(file: string, source: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      if (size > MAX_BYTES)
        throw new Error(
          `it is over the limit of ${MAX_ARCHIVE_MB} MB. Run \`tether mem prune\` before exporting`,
        );
      chunks.push(chunk);
    }
  } catch (error) {
    const problem = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    throw new TetherError(`cannot import ${source}: ${problem}. Nothing was imported.`);
  }
  return Buffer.concat(chunks);
}

function describeImport(imported: Imported, asIs: boolean): string[] {
  const rows = Object.entries(imported).map(([what, tally]) => [what, ...Object.values(tally).map(String)]);
  const { added, updated } = imported.threads;
  return [
    ...alignColumns([["", "ADDED", "UPDATED", "SKIPPED: HERE ALREADY", "SKIPPED: FORGOTTEN"], ...rows]),
    ...(asIs || added + updated === 0
      ? []
      : [
          "Unfinished threads arrive dormant, with no step verified. `tether thread resume ID` takes one up.",
        ]),
  ];
}
