import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runtimeFolder } from "./paths.ts";
import { livenessOfTag, ownIdentity, tagOf } from "./processes.ts";

/** A private folder for one launch's files. Those of shims that were killed are cleared away first. */
export function createScratchFolder(): string {
  const runtime = runtimeFolder();
  for (const name of readdirSync(runtime)) {
    const tag = /^shim-(\d[\w.]*)-/.exec(name)?.[1];
    if (tag && livenessOfTag(tag) === "dead") removeScratchFolder(join(runtime, name));
  }
  return mkdtempSync(join(runtime, `shim-${tagOf(ownIdentity())}-`));
}

export function removeScratchFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
