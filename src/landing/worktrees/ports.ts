// Each worktree has a block of ten ports. Blocks lie below the ports that the system hands out by itself.
import { createServer } from "node:net";
import { digestOf } from "../../core/digest.ts";
import { codeOf, TetherError } from "../../core/errors.ts";
import { listWorktrees } from "../../system/git/worktree-list.ts";
import { readWorktreeRecord } from "../../system/git/worktree-record.ts";

const FIRST_PORT = 10_000;
const BLOCKS = 2000;
const BLOCK_SIZE = 10;

/**
 * The first port of a block that no worktree of the clone has, and on which nothing listens. The search starts
 * at a place that depends on the folder, so other clones seldom meet it, and a worktree made again gets the same.
 */
export async function choosePort(commonFolder: string, root: string): Promise<number> {
  const worktrees = listWorktrees(commonFolder, { withTrials: true });
  const taken = new Set(worktrees.map(({ gitFolder }) => readWorktreeRecord(gitFolder)?.port));
  const start = Number.parseInt(digestOf(root).slice(0, 8), 16);
  for (let step = 0; step < BLOCKS; step++) {
    const port = FIRST_PORT + ((start + step) % BLOCKS) * BLOCK_SIZE;
    if (taken.has(port)) continue;
    const inUse = await Promise.all(Array.from({ length: BLOCK_SIZE }, (_, index) => isInUse(port + index)));
    if (!inUse.includes(true)) return port;
  }
  throw new TetherError("no ten ports are free for another worktree. Run `tether worktree prune`.");
}

function isInUse(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on("error", (error) => resolve(codeOf(error) === "EADDRINUSE"));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(false)));
  });
}
