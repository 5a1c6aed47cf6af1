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

/** Finds the system's own tools whatever the user's PATH holds, and still works where they live elsewhere. */
export function pathWithSystemTools(): string {
  return ["/usr/bin", "/bin", process.env.PATH].filter(Boolean).join(delimiter);
}

/** Where a command's name leads, through the PATH and symlinks. A package's name leads nowhere. */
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

/** Nothing unless the file is a script. */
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
