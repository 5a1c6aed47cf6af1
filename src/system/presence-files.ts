// The files by which a clone's processes show that they run. `store/presence.ts` locks them, and clears them away.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { ProcessIdentity } from "../intents/intent.ts";
import { livenessOfTag, tagOf } from "./processes.ts";
import type { Clone } from "./workspace.ts";

const FOLDER = "processes";

export function presenceFile({ stateFolder }: Clone, process: ProcessIdentity): string {
  return join(stateFolder, FOLDER, `${tagOf(process)}-${process.started.replace(/\W/g, "_")}`);
}

export function presenceFiles({ stateFolder }: Clone): string[] {
  try {
    return readdirSync(join(stateFolder, FOLDER)).map((name) => join(stateFolder, FOLDER, name));
  } catch {
    return [];
  }
}

/** Whether the clone's process with this tag may still run. */
export function mayBePresent(clone: Clone, tag: string): boolean {
  const liveness = livenessOfTag(tag);
  if (liveness !== "unknown") return liveness === "alive";
  return presenceFiles(clone).some((file) => basename(file).startsWith(`${tag}-`));
}
