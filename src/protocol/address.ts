import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { processIdentitySchema } from "../intents/process-identity.ts";
import { writePrivateFile } from "../system/files.ts";
import { ownIdentity } from "../system/processes.ts";
import type { Clone } from "../system/workspace.ts";

// The master writes down where it listens, so that a command with another HOME or runtime folder
// (cron, ssh, a CI step) still finds it, and who it is, so that a hung one can be stopped.
const addressSchema = z.object({
  stateFolder: z.string(),
  socketPath: z.string(),
  process: processIdentitySchema,
});
export type MasterAddress = z.infer<typeof addressSchema>;

const addressFile = ({ stateFolder }: Clone): string => join(stateFolder, "master.json");

export function publishAddress(clone: Clone, socketPath: string): void {
  const address: MasterAddress = { stateFolder: clone.stateFolder, socketPath, process: ownIdentity() };
  writePrivateFile(addressFile(clone), JSON.stringify(address));
}

/** Whether the socket and the address file exist. The user or a temporary-file cleaner may remove either. */
export function canBeFound(clone: Clone, socketPath: string): boolean {
  return existsSync(socketPath) && existsSync(addressFile(clone));
}

/** The address that the clone's last master wrote down. That master may have gone since. */
export function publishedAddress(clone: Clone): MasterAddress | undefined {
  try {
    const address = addressSchema.parse(JSON.parse(readFileSync(addressFile(clone), "utf8")));
    // A copied repository brings the original's address with it.
    return address.stateFolder === clone.stateFolder ? address : undefined;
  } catch {
    return undefined;
  }
}
