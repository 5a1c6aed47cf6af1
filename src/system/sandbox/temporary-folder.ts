import * as fs from "node:fs";
import { join } from "node:path";
import { realDestination } from "../paths.ts";
import { livenessOfTag, ownIdentity, tagOf } from "../processes.ts";
import { followLinks } from "./resolution.ts";
import { covers } from "./rules.ts";
import { entriesOf } from "./survey.ts";

const TMP = realDestination("/tmp");

/** A session's temporary folder. On Linux it is the session's /tmp, since many commands ignore TMPDIR. */
export class TemporaryFolder {
  /** The folder that holds it all. It is not in the runtime folder, which is often small and in memory. */
  private readonly root = fs.mkdtempSync(join(TMP, `tether-sandbox-${tagOf(ownIdentity())}-`));
  readonly path = join(this.root, "tmp");
  readonly standIns = join(this.root, "stand-ins");
  /** Where commands find it. */
  readonly seenAs: string;
  /** The entries of the real /tmp that show through. */
  readonly shared = new Set<string>();

  constructor(worktree: string) {
    removeAbandoned();
    for (const folder of [this.path, this.standIns]) fs.mkdirSync(folder);
    this.seenAs = process.platform === "linux" && !covers(worktree, TMP) ? TMP : this.path;
  }

  /** Keeps within reach whatever part of the real /tmp this path leads through. */
  share(path: string): void {
    if (this.seenAs === this.path) return;
    const entries = new Set<string>();
    const note = (step: string): string => {
      if (step !== TMP && covers(TMP, step)) entries.add(step.slice(TMP.length).split("/")[1] ?? "");
      return step;
    };
    try {
      followLinks(path, note);
    } catch {
      return;
    }
    for (const name of entries) {
      const stats = fs.lstatSync(join(TMP, name), { throwIfNoEntry: false });
      if (!stats || name.startsWith("tether-sandbox-")) continue;
      if (!stats.isSymbolicLink()) this.shared.add(join(TMP, name));
      // Mounted, a link would be a second way to its target, past the rules.
      else if (!entriesOf(this.path).some((entry) => entry.name === name)) {
        fs.symlinkSync(fs.readlinkSync(join(TMP, name)), join(this.path, name));
      }
    }
  }

  /** Whether this path, as commands see it, lies in the temporary folder. */
  holds(path: string): boolean {
    return covers(this.seenAs, path) && ![...this.shared].some((entry) => covers(entry, path));
  }

  /** Where tether finds what commands see at this path. */
  locate(path: string): string {
    return this.holds(path) ? this.path + path.slice(this.seenAs.length) : path;
  }

  /** Where commands see what tether finds at this path. */
  asSeen(path: string): string {
    return covers(this.path, path) ? this.seenAs + path.slice(this.path.length) : path;
  }

  remove(): void {
    remove(this.root);
  }
}

/** Removes the folders of sessions that were killed. */
function removeAbandoned(): void {
  for (const { name } of entriesOf(TMP)) {
    const tag = /^tether-sandbox-(\d[\w.]*)-/.exec(name)?.[1];
    if (!tag || livenessOfTag(tag) !== "dead") continue;
    const stats = fs.lstatSync(join(TMP, name), { throwIfNoEntry: false });
    if (stats?.isDirectory() && stats.uid === process.getuid?.()) remove(join(TMP, name));
  }
}

function remove(folder: string): void {
  try {
    unlock(folder);
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // The next session tries again.
  }
}

/** Makes every folder writable. Go, for one, leaves folders that their owner cannot write. */
function unlock(folder: string): void {
  fs.chmodSync(folder, 0o700);
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) unlock(join(folder, entry.name));
}
