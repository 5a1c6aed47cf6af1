// What comes before a new database is made. The clone may have had one, and a second would forget its agents.
import { renameSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ExitCode, TetherError } from "../core/errors.ts";
import { git } from "./git/git.ts";
import { chooseSocketPath } from "./socket-path.ts";
import { type Clone, holdsDatabase, LOCAL_FOLDER, MOVED_MARK, projectRoot } from "./state-folder.ts";

const RESCUE_TIMEOUT_MS = 20_000;
const POLL_MS = 50;

/** Moves the state that a folder had outside git to the repository that it has become, unless that has some. */
export async function moveStateIntoGit(root: string): Promise<void> {
  const [local, inGit] = [join(root, LOCAL_FOLDER), join(root, ".git/tether")];
  if (!holdsDatabase(local) || holdsDatabase(inGit)) return;
  // What a repository ships is not the user's own: it could name a team, or plant memories.
  const tracked = await git(root, ["ls-files", "--", `:(icase)${LOCAL_FOLDER}`]);
  if (tracked.code !== 0 || tracked.stdout !== "" || !holdsDatabase(local)) return;
  try {
    writeFileSync(join(local, MOVED_MARK), "", { mode: 0o600 });
    // Open connections and locks follow a rename, so running agents lose nothing.
    renameSync(local, inGit);
  } catch {
    // Another command was quicker, or the repository has state of its own.
  }
}

/** Waits while a master runs whose state folder has been deleted. It is about to put that back, or to exit. */
export async function awaitRescue(clone: Clone): Promise<void> {
  const root = projectRoot(clone);
  const folders = root ? [join(root, ".git/tether"), join(root, LOCAL_FOLDER)] : [clone.stateFolder];
  const deadline = performance.now() + RESCUE_TIMEOUT_MS;
  for (const stateFolder of folders) {
    while ((await hasListener({ stateFolder })) && !folders.some(holdsDatabase)) {
      if (performance.now() > deadline) throw noRescue(stateFolder);
      await sleep(POLL_MS);
    }
  }
}

function hasListener(clone: Clone): Promise<boolean> {
  return new Promise<boolean>((resolve, reject) => {
    const socket = connect(chooseSocketPath(clone), () => {
      socket.destroy();
      resolve(true);
    }).on("error", reject);
  }).catch(() => false);
}

function noRescue(stateFolder: string): TetherError {
  return new TetherError(
    `the database in ${stateFolder} is gone, and the master that still has its claims has not put it back. ` +
      "Try again, or end the `tether master run` process to start afresh.",
    ExitCode.masterUnreachable,
  );
}
