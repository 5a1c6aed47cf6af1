import { delimiter, isAbsolute, join } from "node:path";
import { isExecutableFile } from "../executable.ts";

/** The first such program in these lists of folders. Relative folders do not count. */
export function findProgram(name: string, ...paths: (string | undefined)[]): string | undefined {
  return paths
    .flatMap((path) => path?.split(delimiter) ?? [])
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(isExecutableFile);
}
