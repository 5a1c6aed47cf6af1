// Output straight to a descriptor. Touching `process.stderr` would make a pipe non-blocking
// for the wrapped command too, and its writes can be lost at exit.
import { writeSync } from "node:fs";
import { codeOf } from "../core/errors.ts";
import { printable } from "../core/text.ts";

const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));

/** Blocks until all is written. Output to a closed pipe or terminal is dropped, and gives false. */
export function writeFully(descriptor: number, data: Uint8Array | string): boolean {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") return false;
      Atomics.wait(NEVER_NOTIFIED, 0, 0, 2);
    }
  }
  return true;
}

export function tellUser(message: string, newline = "\n", speaker = "tether"): void {
  writeFully(2, `${speaker}: ${message.split("\n").map(printable).join(newline)}${newline}`);
}
