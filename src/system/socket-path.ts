import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { inodeOf } from "./files.ts";
import { runtimeFolder } from "./paths.ts";
import { type Clone, projectRoot } from "./state-folder.ts";

/**
 * Where a master that is started from this environment listens. The inode tells apart two containers that share a
 * runtime folder, and each have a project of their own at one path.
 */
export function chooseSocketPath(clone: Clone): string {
  const inode = inodeOf(projectRoot(clone) ?? dirname(clone.stateFolder));
  const name = createHash("sha256").update(`${clone.stateFolder}\0${inode}`).digest("hex").slice(0, 16);
  return join(runtimeFolder(), `${name}.sock`);
}
