import { type FileHandle, open } from "node:fs/promises";
import { type FSWatcher, watch } from "chokidar";
import { AbridgedJson } from "../../core/abridged-json.ts";
import { codeOf } from "../../core/errors.ts";
import type { Logger } from "../../system/logger.ts";
import { pathWithin } from "../../system/paths.ts";
import { Serial } from "../../system/serial.ts";

const NEWLINE = 0x0a;
const CHUNK_BYTES = 64 * 1024;
/** The limit on a line, counted once its long strings have lost their middles. */
export const MAX_LINE_BYTES = 8 * 1024 * 1024;
/** How often the file is read anyway. File watchers miss events, above all on network and container file systems. */
const POLL_MS = 1000;

export interface TailOptions {
  path: string;
  /** Where to start, in bytes. */
  offset: number;
  onRecord(record: unknown): void;
  /** Called at every read of a file that exists. */
  onPresent?(): void;
  log: Logger;
}

/** Follows a JSON Lines file, which need not exist yet. A line that is not JSON is logged and skipped. */
export class JsonlTail {
  readonly path: string;
  private readonly options: TailOptions;
  private offset: number;
  private line = new AbridgedJson();
  private readonly reads = new Serial();
  private watcher: FSWatcher | undefined;
  private poller: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(options: TailOptions) {
    this.options = options;
    this.path = options.path;
    this.offset = options.offset;
  }

  /** Reads by itself from now on. An event is only a wake-up: what is new is decided by the offset. */
  follow(): this {
    const wake = (): void => void this.catchUp();
    // Until its folder exists, the watch starts further up, perhaps at the user's home.
    const ignored = (other: string): boolean => pathWithin(other, this.path) === undefined;
    this.watcher = watch(this.path, { ignored })
      .on("all", wake)
      .on("error", (error) =>
        this.options.log.warn({ err: error }, "cannot watch the transcript; polling it"),
      );
    this.poller = setInterval(wake, POLL_MS);
    return this;
  }

  /** Resolves once every line that was complete at the call has been delivered. Never rejects. */
  catchUp(): Promise<void> {
    return this.reads
      .run(() => this.readToEnd())
      .catch((error) => {
        if (codeOf(error) !== "ENOENT") this.options.log.warn({ err: error }, "cannot read the transcript");
      });
  }

  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.poller);
    await this.watcher?.close();
  }

  private async readToEnd(): Promise<void> {
    if (this.closed) return;
    const file = await open(this.path);
    try {
      this.options.onPresent?.();
      const { size } = await file.stat();
      if (size < this.offset) this.restartAt(size);
      while (this.offset < size && !this.closed && (await this.readChunk(file, size - this.offset)));
    } finally {
      await file.close();
    }
  }

  /**
   * Goes on from the end of a file that was cut or rewritten. What is in it has been seen, so it is not
   * delivered again.
   */
  private restartAt(offset: number): void {
    this.offset = offset;
    this.line = new AbridgedJson();
  }

  private async readChunk(file: FileHandle, bytesLeft: number): Promise<boolean> {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, bytesLeft));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, this.offset);
    this.offset += bytesRead;
    let rest = buffer.subarray(0, this.closed ? 0 : bytesRead);
    for (let end = rest.indexOf(NEWLINE); end !== -1; end = rest.indexOf(NEWLINE)) {
      this.extendLine(rest.subarray(0, end));
      this.finishLine();
      rest = rest.subarray(end + 1);
    }
    this.extendLine(rest);
    return bytesRead > 0;
  }

  private extendLine(bytes: Buffer): void {
    if (this.line.size <= MAX_LINE_BYTES) this.line.add(bytes);
  }

  private finishLine(): void {
    const { log, onRecord, path } = this.options;
    const { line } = this;
    this.line = new AbridgedJson();
    if (line.size > MAX_LINE_BYTES) {
      log.info({ path }, "skipped an oversized transcript line");
      return;
    }
    try {
      const record = line.parse();
      if (record !== undefined) onRecord(record);
    } catch {
      // The line itself stays out of the log: it may hold a secret.
      log.warn({ path, bytes: line.size }, "skipped a malformed transcript line");
    }
  }
}
