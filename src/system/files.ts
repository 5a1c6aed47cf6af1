// Reading and writing single files.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import type { ZodType } from "zod";
import { codeOf, messageOf, TetherError } from "../core/errors.ts";

const READ_FAILURES: Record<string, string> = {
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

/** Reads a file as editors save it: UTF-8, or UTF-16 with a BOM. Undefined if it is absent. */
export function readTextFile(path: string): string | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const code = codeOf(error) ?? "";
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new TetherError(`cannot read ${path}: ${READ_FAILURES[code] ?? messageOf(error)}.`);
  }
  return decodeText(bytes, path);
}

/** Reads a JSON file. Undefined if it is absent, unreadable or not of this shape. */
export function readJsonFile<T>(path: string, schema: ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readTextFile(path) ?? ""));
  } catch {
    return undefined;
  }
}

/** The encoding that a BOM names, or else UTF-8. Node has no decoder that chooses by the BOM. */
export function encodingOf(bytes: Buffer): "utf-8" | "utf-16le" | "utf-16be" {
  const bom = bytes.toString("hex", 0, 2);
  return bom === "fffe" ? "utf-16le" : bom === "feff" ? "utf-16be" : "utf-8";
}

/** The text, with no BOM and with LF line ends. `source` names it in the error for any other encoding. */
export function decodeText(bytes: Buffer, source: string): string {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    // UTF-16 with no BOM, and UTF-32, would pass for text that is full of NULs.
    if (!text.slice(0, 2).includes("\0")) return text.replace(/\r\n?/g, "\n");
  } catch {
    // Reported below.
  }
  throw new TetherError(`cannot read ${source}: it is not UTF-8 text. Save it as UTF-8.`);
}

/** Writes a file that only the user can read. Readers see the old content or the new, never part of it. */
export function writePrivateFile(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // A process in another PID namespace may have the same pid.
  const staging = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}`;
  try {
    writeFileSync(staging, content, { mode: 0o600 });
    renameSync(staging, path);
  } catch (error) {
    if (existsSync(staging)) rmSync(staging);
    throw error;
  }
}

/** A text that differs whenever the file is written, replaced, created or removed. */
export function fileStamp(path: string): string {
  try {
    const { ino, size, mtimeNs } = statSync(path, { bigint: true });
    return `${ino} ${size} ${mtimeNs}`;
  } catch {
    return "absent";
  }
}

export function inodeOf(path: string): number | undefined {
  try {
    return statSync(path).ino;
  } catch {
    return undefined;
  }
}

/** A file's bytes; null if there is no such file. */
export type Content = Buffer | null | "unknown";

/** Reads a file's bytes. They are "unknown" if it is too large, unreadable or no regular file. */
export function readContent(path: string, maxBytes: number): Content {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= maxBytes ? readFileSync(path) : "unknown";
  } catch (error) {
    return codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR" ? null : "unknown";
  }
}
