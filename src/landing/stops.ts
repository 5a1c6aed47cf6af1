// The ways in which a sync or a landing stops before it has changed anything.
import { codeOf, messageOf, TetherError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import type { Parent } from "./sync/request.ts";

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

/** Any failure as one line, with the cause and the next step. */
export function reasonFor(error: unknown): string {
  const message = oneLine(messageOf(error));
  if (error instanceof Blocked || error instanceof TetherError) return message;
  if (codeOf(error) === "ENOSPC" || /No space left|Disk quota|out of diskspace/i.test(message))
    return "the disk is full. Make room, then try again.";
  return `${message.replace(/^(?:fatal|error): |\.$/g, "")}. Mend that, then try again.`;
}
