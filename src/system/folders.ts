import { statSync } from "node:fs";

/** Whether the path leads to a folder, through any symlinks. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
