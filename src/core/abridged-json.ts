// Parses huge JSON without the middles of its long strings. Nearly all of a huge tool result is one string, of which
// only the ends are wanted. If 10 MB were parsed whole, the slowest keystrokes would wait about 8 times as long.
import { parseStrictJson } from "./json.ts";
import { gapOf } from "./text.ts";

/** How much is kept of each end of a string. Only a file or a tool's result is longer than two of these; no plan is. */
export const END_BYTES = 128 * 1024;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;

interface Slice {
  bytes: Buffer;
  quotes: number;
  /** How long its text will be, if it lies within a string. */
  characters: number;
}

/** One JSON text, given a slice at a time. Its long strings lose their middles, which are never decoded. */
export class AbridgedJson {
  /** The size of what is kept, in bytes. */
  size = 0;
  isCut = false;
  private readonly endBytes: number;
  private readonly kept: Buffer[] = [];
  private cutEscape: Buffer = Buffer.alloc(0);
  private isInString = false;
  /** Of the slices that lie wholly within the open string: how much is kept, the latest, and what fell between. */
  private headBytes = 0;
  private tail: Slice[] = [];
  private tailBytes = 0;
  private dropped = 0;

  constructor(endBytes: number = END_BYTES) {
    this.endBytes = endBytes;
  }

  /** Adds the next slice. It keeps the bytes themselves, and not a copy. */
  add(bytes: Buffer): void {
    const given = this.cutEscape.length > 0 ? Buffer.concat([this.cutEscape, bytes]) : bytes;
    const slice = sliceOf(given);
    this.cutEscape = given.subarray(slice.bytes.length);
    this.size += slice.bytes.length;
    if (slice.quotes > 0 || !this.isInString) {
      this.closeString();
      this.kept.push(slice.bytes);
      if (slice.quotes % 2 === 1) this.isInString = !this.isInString;
    } else if (this.headBytes < this.endBytes) {
      this.kept.push(slice.bytes);
      this.headBytes += slice.bytes.length;
    } else this.extendTail(slice);
  }

  /** As `parseStrictJson`, except that a blank text gives nothing. */
  parse(): unknown {
    this.closeString();
    const text = Buffer.concat([...this.kept, this.cutEscape])
      .toString()
      .trim();
    return text === "" ? undefined : parseStrictJson(text);
  }

  private extendTail(slice: Slice): void {
    this.tail.push(slice);
    this.tailBytes += slice.bytes.length;
    for (
      let [first] = this.tail;
      first && this.tailBytes - first.bytes.length >= this.endBytes;
      [first] = this.tail
    ) {
      this.tail.shift();
      this.tailBytes -= first.bytes.length;
      this.size -= first.bytes.length;
      this.dropped += first.characters;
      this.isCut = true;
    }
  }

  private closeString(): void {
    if (this.dropped > 0) this.kept.push(Buffer.from(gapOf(this.dropped)));
    for (const { bytes } of this.tail) this.kept.push(bytes);
    this.tail = [];
    this.headBytes = this.tailBytes = this.dropped = 0;
  }
}

/** All of the bytes, or up to an escape that they cut short. */
function sliceOf(bytes: Buffer): Slice {
  const { length } = bytes;
  let end = 0;
  let quotes = 0;
  /** Bytes beyond the one that each character takes at least. */
  let surplus = 0;
  for (; end < length; end++) {
    const byte = bytes[end] as number;
    if (byte === QUOTE) quotes++;
    else if (byte === BACKSLASH) {
      const rest = end + 1 < length && bytes[end + 1] === LETTER_U ? 5 : 1;
      if (end + rest >= length) break;
      end += rest;
      surplus += rest;
    } else if (byte >= 0x80) {
      // UTF-8 goes on with 10xxxxxx, and its characters of four bytes are two in JavaScript.
      surplus += byte < 0xc0 ? 1 : byte >= 0xf0 ? -1 : 0;
    }
  }
  return { bytes: bytes.subarray(0, end), quotes, characters: end - surplus };
}
