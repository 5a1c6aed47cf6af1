// `--result-file`. tether writes it itself, outside the sandbox, so it goes only where the user's path led at the start.
import { accessSync, constants, fstatSync, type Stats, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf, messageOf, TetherError } from "../core/errors.ts";
import { redact } from "../core/redaction.ts";
import { realDestination } from "../system/paths.ts";
import { replaceFile } from "./tools/edit/disk.ts";

/** The real path. Throws, before any work is done, if no result could be written there. */
export function resolveResultFile(path: string): string {
  const file = realDestination(resolve(path));
  const fault = faultOf(file);
  if (fault) throw new TetherError(`${path} cannot be the result file, as ${fault}. Give another.`);
  return file;
}

function faultOf(file: string): string | undefined {
  try {
    accessSync(dirname(file), constants.W_OK);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    accessSync(file, constants.W_OK);
    if (!stats.isFile()) return "it is no ordinary file";
    return isOwnOutput(stats) ? "this command's output goes there, and would be lost" : undefined;
  } catch (error) {
    return codeOf(error) === "ENOENT"
      ? `there is no folder ${dirname(file)}`
      : `it cannot be written (${codeOf(error)})`;
  }
}

/** Whether stdout or stderr is redirected to this file, which is then where `/dev/stdout` leads. */
function isOwnOutput({ dev, ino }: Stats): boolean {
  return [fstatSync(1), fstatSync(2)].some((output) => output.dev === dev && output.ino === ino);
}

/** A reader sees the old content or the new, never part of it. */
export function writeResultFile(file: string, result: string): void {
  try {
    if (realDestination(file) !== file) throw new Error("it now leads to another file");
    replaceFile(file, Buffer.from(`${redact(result)}\n`), file);
  } catch (error) {
    throw new TetherError(`its work is done, but the result was not written to ${file}: ${messageOf(error)}`);
  }
}
