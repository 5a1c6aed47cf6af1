import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** The first such program in these lists of folders. Relative folders do not count. */
export function findProgram(name: string, ...paths: (string | undefined)[]): string | undefined {
  return paths
    .flatMap((path) => path?.split(delimiter) ?? [])
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(canRun);
}

function canRun(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
