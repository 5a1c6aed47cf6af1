import { statSync } from "node:fs";

/** Follows symlinks. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
