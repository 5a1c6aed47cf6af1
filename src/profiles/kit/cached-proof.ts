import { createHash } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { realPathOf } from "../../system/executable.ts";
import { fileStamp, writePrivateFile } from "../../system/files.ts";
import { tetherVersion } from "../../system/installation.ts";
import { userCacheFolder } from "../../system/paths.ts";
import type { Trial } from "./profile.ts";

/** How long a proof lasts. Behind `npx` or a script, the agent can change with nothing here to show it. */
const LIFETIME_MS = 24 * 3600_000;

/** Remembers that a trial passed. A trial takes a start of the agent, so it is repeated only if something changes. */
export class CachedProof {
  private readonly trial: Trial;
  private readonly path: string;

  /** Besides the agent's binary, the proof depends on these `files` and `facts`. */
  constructor(profile: string, trial: Trial, dependsOn: { files: string[]; facts: unknown }) {
    const { file, args } = trial.launcher;
    const files = [...[file, ...args.slice(-1)].flatMap(realPathOf), ...dependsOn.files];
    const facts = JSON.stringify([tetherVersion(), args, files, files.map(fileStamp), dependsOn.facts]);
    const fingerprint = createHash("sha256").update(facts).digest("hex").slice(0, 32);
    this.trial = trial;
    this.path = join(userCacheFolder(), "guards", `${profile}-${fingerprint}`);
  }

  get isValid(): boolean {
    return Date.now() - this.provenAt() <= LIFETIME_MS;
  }

  keep(version: string): void {
    try {
      writePrivateFile(this.path, `${version}\n`);
    } catch (error) {
      this.trial.log.warn({ err: error }, "the guard's proof cannot be kept");
    }
  }

  discard(): void {
    if (this.provenAt() > 0) rmSync(this.path, { force: true });
  }

  private provenAt(): number {
    try {
      return statSync(this.path).mtimeMs;
    } catch {
      return 0;
    }
  }
}
