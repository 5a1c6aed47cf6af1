// Walks a tree for the .env files, checkouts and links that the sandbox has rules about.
import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { realDestination } from "../paths.ts";

/** What the sandbox must know of a tree. */
export interface Survey {
  /** Real paths of `.env*` files, of what such links lead to, and of the files in such folders. */
  envFiles: string[];
  checkouts: string[];
  links: string[];
}

const TEMPLATE = /[.-](?:example|sample|template|dist)$/;

export function isEnvName(name: string): boolean {
  return name.startsWith(".env") && !TEMPLATE.test(name);
}

export function surveyTree(root: string): Survey {
  const survey: Survey = { envFiles: [], checkouts: [], links: [] };
  const visit = (folder: string, inEnvFolder: boolean): void => {
    const entries = entriesOf(folder);
    // A Python environment is often named `.env`, and holds no secrets.
    const isSecret = inEnvFolder && !entries.some(({ name }) => name === "pyvenv.cfg");
    for (const entry of entries) {
      const path = `${folder}/${entry.name}`;
      if (entry.isSymbolicLink()) survey.links.push(path);
      if (entry.name === ".git") survey.checkouts.push(folder);
      else if (entry.name === "node_modules") continue;
      else if (entry.isDirectory()) visit(path, isSecret || isEnvName(entry.name));
      else if (isSecret || isEnvName(entry.name)) survey.envFiles.push(...realFile(path));
    }
  };
  visit(root, false);
  return survey;
}

/** The .env files in this folder alone. */
export function envFilesIn(folder: string): string[] {
  const paths = entriesOf(folder).map(({ name }) => join(folder, name));
  return paths.filter((path) => isEnvName(basename(path))).flatMap(realFile);
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The real path, if it leads to a file or to a pipe such as password managers serve. Otherwise empty. */
export function realFile(path: string): string[] {
  try {
    const stats = statSync(path);
    return stats.isFile() || stats.isFIFO() ? [realDestination(path)] : [];
  } catch {
    return [];
  }
}
