import { createHash } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileVersion } from "../intents/change.ts";
import type { Content } from "./files.ts";

/** Private copies of file contents, for the master to read. It compares two by name, so that is the hash alone. */
export class Drafts {
  private readonly folder: string;
  private readonly saved = new Set<string>();

  constructor(scratchFolder: string, name: string) {
    this.folder = join(scratchFolder, name);
  }

  save(content: Content): FileVersion {
    if (!Buffer.isBuffer(content)) return content;
    const file = join(this.folder, createHash("sha1").update(content).digest("hex"));
    if (!this.saved.has(file)) {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(file, content, { mode: 0o600 });
      this.saved.add(file);
    }
    return file;
  }

  remove(): void {
    if (this.saved.size > 0) rmSync(this.folder, { recursive: true, force: true });
  }
}
