import { createHash } from "node:crypto";
import { hostname } from "node:os";
import { join } from "node:path";
import { v4 as uuid } from "uuid";
import { readTextFile, writePrivateFile } from "../../system/files.ts";
import { firstStateFolder } from "../../system/state-folder.ts";
import type { Clone } from "../../system/workspace.ts";

/**
 * A clone's id on a team master. Two masters with one id would each take the other's agents for dead, so a
 * clone that is copied, or restored on another runner, gets another: the machine and the path count, though
 * neither can be read from it.
 */
export function cloneIdOf(clone: Clone): string {
  const file = join(clone.stateFolder, "clone-seed");
  let seed = readTextFile(file);
  if (!seed) {
    seed = uuid();
    writePrivateFile(file, seed);
  }
  return createHash("sha256")
    .update([seed, hostname(), firstStateFolder(clone)].join("\0"))
    .digest("hex")
    .slice(0, 12);
}
