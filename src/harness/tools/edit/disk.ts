// Reads and replaces files for `edit`. `file` is the real path, and `path` is what the model called it.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, messageOf } from "../../../core/errors.ts";

const MAX_MEGABYTES = 32;
const CAUSES: Record<string, string> = {
  EACCES: "permission denied",
  ENOTDIR: "part of its path is a file",
  ENOSPC: "the disk is full",
};

/** Opens nothing but a regular file: a FIFO or a device could block for ever. */
export function readFileIfAny(file: string, path: string): Buffer | undefined {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new Error(`it is ${stats.isDirectory() ? "a folder" : "not a regular file"}`);
    if (stats.size > MAX_MEGABYTES * 1024 * 1024) throw new Error(`it is over ${MAX_MEGABYTES} MB`);
    return fs.readFileSync(file);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new Error(`Cannot open ${path}: ${causeOf(error)}.`);
  }
}

/** Writes a file aside and renames it into place, so that a failure leaves the old content whole. */
export function replaceFile(file: string, bytes: Buffer, path: string): void {
  const staging = join(dirname(file), `.tether-edit-${randomBytes(6).toString("hex")}`);
  try {
    const old = fs.statSync(file, { throwIfNoEntry: false });
    // A rename would get round a file's being read-only.
    if (old) fs.accessSync(file, fs.constants.W_OK);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(staging, bytes, { flag: "wx", mode: old ? 0o600 : 0o666, flush: true });
    if (old && process.getuid?.() === 0) fs.chownSync(staging, old.uid, old.gid);
    if (old) fs.chmodSync(staging, old.mode);
    fs.renameSync(staging, file);
  } catch (error) {
    if (fs.existsSync(staging)) fs.rmSync(staging);
    throw new Error(`Cannot write ${path}: ${causeOf(error)}. Nothing changed.`);
  }
}

function causeOf(error: unknown): string {
  return CAUSES[codeOf(error) ?? ""] ?? messageOf(error);
}
