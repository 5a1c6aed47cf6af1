import { stripVTControlCharacters } from "node:util";

const KEPT_BYTES_OF_EACH_END = 256 * 1024;
const STATUS_DIGITS = 3;

/** Both ends of what a script prints, and the status that its supervisor appends after a mark. */
export class ScriptOutput {
  status: number | undefined;
  private readonly mark: Buffer;
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private totalBytes = 0;
  /** The latest bytes, which may be the first of the mark. */
  private undecided: Buffer = Buffer.alloc(0);

  constructor(mark: string) {
    this.mark = Buffer.from(`\0${mark}`);
  }

  add(chunk: Buffer): void {
    if (this.status !== undefined) return;
    const bytes = Buffer.concat([this.undecided, chunk]);
    const at = bytes.indexOf(this.mark);
    const decided = at >= 0 ? at : Math.max(0, bytes.length - this.mark.length);
    this.keep(bytes.subarray(0, decided));
    this.undecided = bytes.subarray(decided);
    if (at < 0 || this.undecided.length < this.mark.length + STATUS_DIGITS) return;
    this.status = Number(
      this.undecided.toString("latin1", this.mark.length, this.mark.length + STATUS_DIGITS),
    );
    this.undecided = Buffer.alloc(0);
  }

  text(): string {
    const tail = Buffer.concat([...this.tail, this.undecided]).subarray(-KEPT_BYTES_OF_EACH_END);
    const missing = this.totalBytes + this.undecided.length - this.headBytes - tail.length;
    const gap = Buffer.from(missing > 0 ? `\n[… ${missing} bytes cut …]\n` : "");
    return plainText(Buffer.concat([...this.head, gap, tail]).toString("utf8"));
  }

  private keep(bytes: Buffer): void {
    this.totalBytes += bytes.length;
    const first = bytes.subarray(0, KEPT_BYTES_OF_EACH_END - this.headBytes);
    const rest = bytes.subarray(first.length);
    if (first.length > 0) this.head.push(first);
    if (rest.length > 0) this.tail.push(rest);
    this.headBytes += first.length;
    this.tailBytes += rest.length;
    while (this.tailBytes - (this.tail[0]?.length ?? 0) >= KEPT_BYTES_OF_EACH_END) {
      this.tailBytes -= this.tail.shift()?.length ?? 0;
    }
  }
}

/** No colours or controls, and only the last state of a line that was redrawn. */
function plainText(text: string): string {
  return text
    .split("\n")
    .map((line) => stripVTControlCharacters(line).split("\r").findLast(Boolean) ?? "")
    .map((line) => line.replaceAll("\0", " ").replace(/[^\P{Cc}\t]/gu, ""))
    .join("\n");
}
