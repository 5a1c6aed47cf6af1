import type { SocketConstructorOpts } from "node:net";
import { ReadStream } from "node:tty";

export const READ_BYTES = 64 * 1024;

/**
 * Hands each read straight on, with no allocation and none of a stream's queueing. The bytes are only valid
 * during the call. Reading starts with `resume`.
 */
export function readTerminal(descriptor: number, onBytes: (bytes: Buffer) => void): ReadStream {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const onread = { buffer, callback: (length: number) => void onBytes(buffer.subarray(0, length)) };
  return new ReadStream(descriptor, { onread, allowHalfOpen: true } as SocketConstructorOpts);
}
