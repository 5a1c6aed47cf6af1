// Finding programs on the PATH, and checking that they can run.
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { delimiter, resolve } from "node:path";
import { ExitCode, TetherError } from "../core/errors.ts";

export interface Command {
  file: string;
  args: string[];
}

/** The file that a shell would run for `name`, or the failure that a shell would report. */
export function findExecutable(name: string): string {
  const folders = name.includes("/") ? [""] : (process.env.PATH ?? "/usr/bin:/bin").split(delimiter);
  const candidates = name ? folders.map((folder) => resolve(folder, name)).filter(existsSync) : [];
  const found = candidates.find(isExecutableFile);
  if (!found && candidates.length === 0) {
    throw new TetherError(`${name}: command not found. Check its spelling and your PATH.`, ExitCode.notFound);
  }
  if (!found) {
    const message = `cannot run ${candidates[0]}: it is not an executable file. Check it with \`ls -ld\`.`;
    throw new TetherError(message, ExitCode.cannotRun);
  }
  const interpreter = interpreterOf(found);
  if (interpreter && !isExecutableFile(interpreter)) {
    const message = `cannot run ${found}: its interpreter ${JSON.stringify(interpreter)} is missing. Mend its #! line.`;
    throw new TetherError(message, ExitCode.cannotRun);
  }
  return found;
}

/** A PATH with the system's own folders first, then the user's, for systems that keep their tools elsewhere. */
export function pathWithSystemTools(): string {
  return ["/usr/bin", "/bin", process.env.PATH].filter(Boolean).join(delimiter);
}

/**
 * The real path that a command's name leads to, through the PATH and symlinks. Empty if there is none, as for a
 * package's name.
 */
export function realPathOf(program: string): string[] {
  try {
    return [realpathSync(findExecutable(program))];
  } catch {
    return [];
  }
}

export function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The program on a script's `#!` line. Undefined for any other file. */
export function interpreterOf(path: string): string | undefined {
  const head = Buffer.alloc(256);
  try {
    const descriptor = openSync(path, "r");
    const length = readSync(descriptor, head);
    closeSync(descriptor);
    return /^#![ \t]*([^ \t\n]+)/.exec(head.toString("utf8", 0, length))?.[1];
  } catch {
    return undefined;
  }
}
