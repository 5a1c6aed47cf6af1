// A repository's settings may name commands. They count only once the user has seen that exact list.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "../files.ts";
import { userConfigFolder } from "../paths.ts";
import { firstStateFolder } from "../state-folder.ts";
import type { Clone } from "../workspace.ts";

/** The keys of tether.yaml that hold commands or tools. Each is trusted by itself. */
export type CommandList = "safe_commands" | "safe_tools" | "verify" | "worktree_setup";

export function isTrusted(clone: Clone, list: CommandList, commands: string[]): boolean {
  return commands.length === 0 || existsSync(trustFilePath(clone, list, commands));
}

export function trust(clone: Clone, list: CommandList, commands: string[]): void {
  const record = { clone: clone.stateFolder, list, commands };
  writePrivateFile(trustFilePath(clone, list, commands), `${JSON.stringify(record, null, 2)}\n`);
}

/** The file that records the trust. It is with the user's config, where a repository cannot ship one of its own. */
function trustFilePath(clone: Clone, list: CommandList, commands: string[]): string {
  const stateFolder = firstStateFolder(clone);
  // The hash for safe_commands names no list, as in the files that users already have.
  const trusted = list === "safe_commands" ? [stateFolder, commands] : [stateFolder, commands, list];
  const hash = createHash("sha256").update(JSON.stringify(trusted));
  return join(userConfigFolder(), "trusted", `${hash.digest("hex")}.json`);
}
