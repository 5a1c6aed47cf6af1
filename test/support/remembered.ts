// A clone that remembers the sample export, and a look at the bytes that it keeps.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { parseArchive } from "../../src/memory/control/archive.ts";
import { importArchive } from "../../src/memory/control/import.ts";
import { MemoryStore } from "../../src/memory/sqlite/memory-store.ts";
import { openDatabase } from "../../src/store/database.ts";
import { databasePath, openWorkspace } from "../../src/system/workspace.ts";
import { newSandbox } from "./acting.ts";
import { PROJECT } from "./sandbox.mjs";

export const SAMPLE = join(PROJECT, "fixtures/memory-export-1.json");
export const sample = () => JSON.parse(readFileSync(SAMPLE, "utf8"));

export async function remembering(archive = sample(), options = {}) {
  const sandbox = newSandbox();
  const workspace = await openWorkspace(sandbox.repo);
  const database = openDatabase(databasePath(workspace));
  onTestFinished(() => database.close());
  const take = (document, { asIs = false } = {}) =>
    importArchive(database, parseArchive(JSON.stringify(document), "it"), { asIs });
  if (archive) take(archive, options);
  return { sandbox, workspace, database, take, memories: new MemoryStore(database) };
}

/**
 * Every file under the state folder, by its name. Closing a file drops this process's locks on it, so
 * the database must not be used afterwards by this process and another at once.
 */
export function stateFiles(sandbox) {
  const files = readdirSync(sandbox.path(".git/tether"), { recursive: true, withFileTypes: true });
  return Object.fromEntries(
    files
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), "latin1")]),
  );
}
