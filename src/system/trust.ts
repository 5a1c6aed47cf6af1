// A repository's settings may name commands. They count only once the user has seen that exact list.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "./files.ts";
import { userConfigFolder } from "./paths.ts";
import type { Clone } from "./workspace.ts";

export function isTrusted(clone: Clone, commands: string[]): boolean {
  return commands.length === 0 || existsSync(receiptPath(clone, commands));
}

export function trust(clone: Clone, commands: string[]): void {
  const receipt = { clone: clone.stateFolder, commands };
  writePrivateFile(receiptPath(clone, commands), `${JSON.stringify(receipt, null, 2)}\n`);
}

/** Kept with the user's config, where a repository cannot ship one of its own. */
function receiptPath({ stateFolder }: Clone, commands: string[]): string {
  const hash = createHash("sha256").update(JSON.stringify([stateFolder, commands]));
  return join(userConfigFolder(), "trusted", `${hash.digest("hex")}.json`);
}
