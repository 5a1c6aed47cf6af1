import { setTimeout as sleep } from "node:timers/promises";
import { git, gitFailure } from "./git.ts";

const LOCK_TRIES = 400;

/** Runs a git command that writes the clone's config. Git does not wait for that file's lock, so this does. */
export async function writeConfig(cwd: string, args: string[]): Promise<void> {
  for (let tries = 1; ; tries++) {
    const result = await git(cwd, args);
    if (result.code === 0) return;
    if (tries === LOCK_TRIES || !/could not lock config file|File exists/.test(result.stderr))
      throw gitFailure(result);
    await sleep(Math.random() * 50);
  }
}
