// Watches the master's state folder, and puts it back if it is deleted while agents are at work.
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Database } from "../../store/sqlite.ts";
import { moveStateIntoGit } from "../../system/earlier-state.ts";
import { type Content, fileStamp, inodeOf, readContent } from "../../system/files.ts";
import { currentStateFolder, holdsDatabase, MOVED_MARK, projectRoot } from "../../system/state-folder.ts";
import { type Clone, commonGitFolder, databasePath } from "../../system/workspace.ts";

/** The files beside the database that cannot be made again. Without the first, a teammate would work alone. */
const SMALL_FILES = ["team.json", "clone-seed", MOVED_MARK];
const GIT_ENTRIES = ["HEAD", "config", "objects", "refs"];
const MAX_SMALL_FILE_BYTES = 1024 * 1024;

export class StateKeeper {
  private readonly clone: Clone;
  private readonly lockPath: string;
  private readonly database: Database;
  private readonly stamp: string;
  private copies: [name: string, content: Content][] = [];

  constructor(clone: Clone, lockPath: string, database: Database) {
    this.clone = clone;
    this.lockPath = lockPath;
    this.database = database;
    this.stamp = this.stampOfFiles();
  }

  /**
   * Whether the lock and the database are the ones that were opened. Without the lock a second master could start,
   * and what is written to a database that has been moved aside or replaced is lost.
   */
  get isIntact(): boolean {
    return this.stampOfFiles() === this.stamp;
  }

  /** Whether the whole folder has been moved or deleted. The database alone goes when a damaged one is moved aside. */
  get isGone(): boolean {
    return !existsSync(this.lockPath);
  }

  /** Copies the small files, and moves the state if its folder has become a repository. */
  async look(): Promise<void> {
    const { clone } = this;
    const copies = SMALL_FILES.map((name): [string, Content] => [
      name,
      readContent(join(clone.stateFolder, name), MAX_SMALL_FILE_BYTES),
    ]);
    if (this.isIntact) this.copies = copies;
    const root = commonGitFolder(clone) ? undefined : projectRoot(clone);
    if (!root || !existsSync(join(root, ".git/HEAD"))) return;
    // git may be missing, and then the state stays.
    await moveStateIntoGit(root).catch(() => {});
  }

  /**
   * The clone as it is to be served now that its folder is gone. Nothing if the clone has gone with it. One that is
   * still being deleted looks like one that has lost only `.git`, so that is kept only for agents started in it.
   */
  recover({ hasSessions }: { hasSessions: boolean }): Clone | undefined {
    const clone = { stateFolder: currentStateFolder(this.clone) };
    const gitFolder = commonGitFolder(this.clone);
    const isWhole = !gitFolder || GIT_ENTRIES.every((name) => existsSync(join(gitFolder, name)));
    if (!existsSync(dirname(clone.stateFolder)) || !(isWhole || hasSessions)) return undefined;
    if (!holdsDatabase(clone.stateFolder)) this.putBack(clone);
    return clone;
  }

  /** Writes the state out again. A deleted database can still be read through the connection that has it open. */
  private putBack(clone: Clone): void {
    mkdirSync(clone.stateFolder, { recursive: true, mode: 0o700 });
    for (const [name, content] of this.copies) {
      if (Buffer.isBuffer(content)) writeFileSync(join(clone.stateFolder, name), content, { mode: 0o600 });
    }
    const staging = `${databasePath(clone)}.rescued`;
    writeFileSync(staging, this.database.serialize(), { mode: 0o600, flush: true });
    renameSync(staging, databasePath(clone));
  }

  private stampOfFiles(): string {
    return `${fileStamp(this.lockPath)} ${inodeOf(databasePath(this.clone))}`;
  }
}
