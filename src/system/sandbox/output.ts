import { stripVTControlCharacters } from "node:util";
import { keepFailingLines } from "../../core/failing-lines.ts";

const KEPT_BYTES_OF_EACH_END = 256 * 1024;
const STATUS_DIGITS = 3;
/** What lies between the ends is searched by blocks, with a test that is quick enough for a flood. */
const BLOCK_BYTES = 64 * 1024;
const MAY_NAME_A_FAILURE = /not ok |FAIL|[✗✘✕✖×●]|panic/;
const MOST_EXCERPTS = 4;
const EXCERPT_LENGTH = 4000;

/** Both ends of what a script prints, the first failures between them, and the status that its supervisor appends after a mark. */
export class ScriptOutput {
  status: number | undefined;
  private readonly mark: Buffer;
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private readonly middle = new MiddleFailures();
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
    const end = Buffer.concat([...this.tail, this.undecided]);
    const tail = end.subarray(-KEPT_BYTES_OF_EACH_END);
    const missing = this.totalBytes + this.undecided.length - this.headBytes - tail.length;
    const failures = this.middle.with(end.subarray(0, end.length - tail.length));
    const note = failures ? `, but for these lines …]\n${failures}\n[… end of those lines` : "";
    const gap = Buffer.from(missing > 0 ? `\n[… ${missing} bytes cut${note} …]\n` : "");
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
      const dropped = this.tail.shift() ?? Buffer.alloc(0);
      this.tailBytes -= dropped.length;
      this.middle.add(dropped);
    }
  }
}

/** The first failures in the part of an output that is not kept. */
class MiddleFailures {
  private readonly excerpts: string[] = [];
  private block: Buffer[] = [];
  private blockBytes = 0;

  add(bytes: Buffer): void {
    if (this.excerpts.length === MOST_EXCERPTS) return;
    this.block.push(bytes);
    this.blockBytes += bytes.length;
    if (this.blockBytes < BLOCK_BYTES) return;
    const block = Buffer.concat(this.block);
    this.excerpts.push(...failuresIn(block));
    // Its last line goes on in the next block.
    this.block = [block.subarray(Math.max(block.lastIndexOf("\n"), block.length - EXCERPT_LENGTH))];
    this.blockBytes = 0;
  }

  /** Their lines, if these are the part's last bytes. */
  with(last: Buffer): string {
    return [...this.excerpts, ...failuresIn(Buffer.concat([...this.block, last]))].join("\n");
  }
}

/** Only whole lines are read, as half a secret would not be recognised. */
function failuresIn(block: Buffer): string[] {
  const text = block.toString("utf8", block.indexOf("\n") + 1, Math.max(0, block.lastIndexOf("\n")));
  return MAY_NAME_A_FAILURE.test(text) ? [keepFailingLines(plainText(text), EXCERPT_LENGTH)] : [];
}

/** No colours or controls, and only the last state of a line that was redrawn. */
function plainText(text: string): string {
  return text
    .split("\n")
    .map((line) => stripVTControlCharacters(line).split("\r").findLast(Boolean) ?? "")
    .map((line) => line.replaceAll("\0", " ").replace(/[^\P{Cc}\t]/gu, ""))
    .join("\n");
}
