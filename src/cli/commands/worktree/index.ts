import type { Command } from "commander";
import { addCommand, addJsonCommand } from "../../declarations.ts";
import type { OutputOptions } from "../../views/output.ts";
import type { PruneOptions } from "./run.ts";

export function declare(program: Command): void {
  const load = (): Promise<typeof import("./run.ts")> => import("./run.ts");
  const worktree = addCommand(
    program,
    "worktree",
    "list or remove the worktrees that -w has made",
    "worktree list",
  );
  addJsonCommand(worktree, "list", "list them, with their ports", "worktree list", {
    isDefault: true,
  }).action(async (options: OutputOptions) => (await load()).list(options));
  addJsonCommand(worktree, "path <worktree>", "print one's folder", "worktree path login").action(
    async (name: string, options: OutputOptions) => (await load()).path(name, options),
  );
  addJsonCommand(
    worktree,
    "remove <worktree...>",
    "remove those that are clean and idle, and their branches if they have landed",
    "worktree remove login",
  ).action(async (names: string[], options: OutputOptions) => (await load()).remove(names, options));
  addJsonCommand(
    worktree,
    "prune",
    "remove all that have no unlanded work, with their branches",
    "worktree prune",
  )
    .option("--dry-run", "say what would go, and change nothing")
    .action(async (options: PruneOptions) => (await load()).prune(options));
}
