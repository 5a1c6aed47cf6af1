// The sandbox on Linux: command lines for bubblewrap.
import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { realDestination } from "../paths.ts";
import { findProgram } from "./programs.ts";
import { type AccessRule, covers, ruleFor } from "./rules.ts";

export class BubblewrapMissing extends Error {}

interface BubblewrapOptions {
  program: string;
  network: boolean;
  cwd: string;
}

// With a process namespace, tether's environment cannot be read, and nothing survives the command. There is
// no --new-session: the supervisor has left the terminal already, and ends the command by its process group.
const ISOLATION = ["--die-with-parent", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"];
const SYSTEM = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];

/** The words that run a command under these rules, on Linux. */
export function bubblewrap(rules: AccessRule[], { program, network, cwd }: BubblewrapOptions): string[] {
  const mounts: string[] = [];
  const sealing: string[] = [];
  for (const { path, access, standIn } of rules) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    // bubblewrap would leave a mount point behind for an absent path, and follow a link.
    if (!stats || stats.isSymbolicLink()) continue;
    if (access !== "hidden") mounts.push(access === "write" ? "--bind" : "--ro-bind", standIn ?? path, path);
    else if (ruleFor(rules, dirname(path))?.access === "hidden") continue;
    else if (!stats.isDirectory()) mounts.push("--ro-bind", standIn ?? "/dev/null", path);
    else {
      mounts.push("--tmpfs", path);
      sealing.push("--remount-ro", path);
    }
  }
  const offline = network ? [] : ["--unshare-net"];
  return [program, ...ISOLATION, ...offline, ...SYSTEM, ...mounts, ...sealing, "--chdir", cwd, "--"];
}

/** The words that take away the network, and nothing else. */
export function bubblewrapOffline(program: string): string[] {
  return [program, "--die-with-parent", "--unshare-net", "--dev-bind", "/", "/", "--"];
}

/**
 * The path of bwrap. It is never taken from the workspace, whose programs are often on the PATH, and which a
 * confined command can write.
 */
export function findBubblewrap({ PATH = "/usr/bin:/bin" }: NodeJS.ProcessEnv, worktree: string): string {
  const folders = PATH.split(":").filter((folder) => !covers(worktree, realDestination(folder)));
  const found = findProgram("bwrap", ...folders);
  if (found) return realDestination(found);
  throw new BubblewrapMissing("bwrap is not installed, or not on the PATH.");
}
