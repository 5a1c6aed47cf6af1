// File names that are not UTF-8. Each high byte of one is kept as a private-use character, so that it is still text.
import { isUtf8 } from "node:buffer";

const OFFSET = 0xf700;
const STAND_IN = /[\uf780-\uf7ff]/;

/** A name from its bytes, which are given a character to a byte. */
export function decodeName(bytes: string): string {
  const buffer = Buffer.from(bytes, "latin1");
  const text = buffer.toString();
  if (isUtf8(buffer) && !STAND_IN.test(text)) return text;
  return bytes.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(OFFSET + byte.charCodeAt(0)));
}

/** A path as the file system wants it. */
export function onDisk(path: string): string | Buffer {
  if (!STAND_IN.test(path)) return path;
  const bytesOf = (character: string): Buffer =>
    STAND_IN.test(character) ? Buffer.of(character.charCodeAt(0) - OFFSET) : Buffer.from(character);
  return Buffer.concat([...path].map(bytesOf));
}
