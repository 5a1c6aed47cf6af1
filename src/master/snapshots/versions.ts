// The versions of files that snapshots hold. They are git's blobs, in an object folder of tether's own: no push can
// carry one away, and no `git gc` can drop one. They are written here, as starting git would double an edit's wait.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { readFile, readlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { constants, deflate, deflateSync, inflate, inflateSync } from "node:zlib";
import { codeOf } from "../../core/errors.ts";
import { onDisk } from "../../system/file-names.ts";
import type { Content } from "../../system/files.ts";
import { blobId } from "../../system/git/blob-id.ts";
import { type CommittedFile, committedContents } from "../../system/git/committed.ts";
import { currentStateFolder } from "../../system/state-folder.ts";

export const MAX_KEPT_BYTES = 128 * 1024 * 1024;
const MAX_REMEMBERED_BYTES = 1024 * 1024;
/** Up to this size, a file is read and packed in less time than handing it to another thread would take. */
const SMALL_BYTES = 64 * 1024;

/**
 * A file at one moment: its permissions in octal, or `link`, with its blob. `commit:ID` is whatever that commit has at
 * its path. An `unkept` one was too large or unreadable.
 */
export type Version = "absent" | "unkept" | `${string}:${string}`;

export interface FileVersion {
  path: string;
  version: Version;
}

export class Versions {
  private readonly stateFolder: string;
  /** The committed file that was last read alone. Each edit of a file with others' work in it needs that again. */
  private lastCommitted: { key: string; contents: (Buffer | null)[] } | undefined;

  constructor(stateFolder: string) {
    this.stateFolder = stateFolder;
  }

  /** Keeps what a file or a link holds now. `mode` is as in a `Version`. */
  async keepFile(file: string, mode: string): Promise<Version> {
    let content: Buffer;
    try {
      content = await (mode === "link" ? readlink(onDisk(file), "buffer") : readWhole(onDisk(file)));
    } catch (error) {
      return codeOf(error) === "ENOENT" ? "absent" : "unkept";
    }
    return this.keep(content, mode);
  }

  async keep(content: Buffer, mode: string): Promise<Version> {
    const blob = blobId(content, undefined);
    const file = this.fileOf(blob);
    if (!existsSync(file)) {
      const object = Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]);
      const pack = object.length <= SMALL_BYTES ? deflateSync : promisify(deflate);
      const packed = await pack(object, { level: constants.Z_BEST_SPEED });
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.new`, packed, { mode: 0o600 });
      renameSync(`${file}.new`, file);
    }
    return `${mode}:${blob}`;
  }

  /** The content of a version that is kept here. */
  async read(version: Version): Promise<Content> {
    if (version === "absent") return null;
    if (version === "unkept" || !this.has(version)) return "unknown";
    const packed = await readWhole(this.fileOf(blobOf(version)));
    const object = await (packed.length <= SMALL_BYTES ? inflateSync : promisify(inflate))(packed);
    return object.subarray(object.indexOf(0) + 1);
  }

  /** The contents of any versions. Committed ones are read together, and as git stores them. */
  async readAll(worktree: string, files: FileVersion[]): Promise<Content[]> {
    const inGit = files.filter(({ version }) => modeOf(version) === "commit");
    const names = inGit.map(({ path, version }) => ({ path, commit: blobOf(version) }));
    const committed = [...(await this.readCommitted(worktree, names))];
    const contents: Content[] = [];
    for (const file of files)
      contents.push(inGit.includes(file) ? (committed.shift() ?? null) : await this.read(file.version));
    return contents;
  }

  /** Whether a version can be written back. */
  has(version: Version): boolean {
    return version === "absent" || (version !== "unkept" && existsSync(this.fileOf(blobOf(version))));
  }

  /** Removes every blob but these, and returns the size on disk of what is left. */
  removeAllBut(blobs: ReadonlySet<string>): number {
    let bytes = 0;
    const { folder } = this;
    for (const prefix of existsSync(folder) ? readdirSync(folder) : []) {
      for (const rest of readdirSync(join(folder, prefix))) {
        const file = join(folder, prefix, rest);
        if (blobs.has(prefix + rest)) bytes += statSync(file).size;
        else rmSync(file);
      }
    }
    return bytes;
  }

  private async readCommitted(worktree: string, names: CommittedFile[]): Promise<(Buffer | null)[]> {
    const key = JSON.stringify([worktree, names]);
    if (this.lastCommitted?.key === key) return this.lastCommitted.contents;
    const contents = await committedContents(worktree, names);
    const isSmall = contents.length === 1 && (contents[0]?.length ?? Infinity) <= MAX_REMEMBERED_BYTES;
    if (isSmall && names[0]?.commit !== "HEAD") this.lastCommitted = { key, contents };
    return contents;
  }

  /** `git init` moves the state a moment before the master notices. */
  private get folder(): string {
    return join(currentStateFolder({ stateFolder: this.stateFolder }), "snapshots");
  }

  private fileOf(blob: string): string {
    return join(this.folder, blob.slice(0, 2), blob.slice(2));
  }
}

function readWhole(file: string | Buffer): Buffer | Promise<Buffer> {
  const stats = statSync(file);
  return stats.isFile() && stats.size <= SMALL_BYTES ? readFileSync(file) : readFile(file);
}

export function modeOf(version: Version): string {
  return version.split(":")[0] ?? "";
}

export function blobOf(version: Version): string {
  return version.split(":").at(-1) ?? "";
}

/** A file's lines, a character to a byte, so that any encoding comes back as it was. Nothing if it is no text. */
export function linesOf(content: Content, version: Version): string[] | undefined {
  if (content === null) return [];
  if (content === "unknown" || modeOf(version) === "link" || content.includes(0)) return undefined;
  return content.toString("latin1").split("\n");
}

export function contentOf(lines: string[]): Buffer {
  return Buffer.from(lines.join("\n"), "latin1");
}
