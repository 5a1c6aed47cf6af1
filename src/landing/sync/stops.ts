// The ways in which a sync stops before it has changed anything.
import type { Parent } from "./request.ts";

/** A state that no sync can be made in. The message is one line, with the cause and the next step. */
export class Blocked extends Error {}

/** Something changed while the sync was being worked out, so working it out again may do. */
export class Overtaken extends Blocked {}

export class Conflict extends Error {
  readonly files: string[];
  /** Whose work it meets: null for the base branch's. */
  readonly parent: Parent | null;

  constructor(files: string[], parent: Parent | null) {
    super(`conflict in ${files.join(", ")}`);
    this.files = files;
    this.parent = parent;
  }
}
