import { Worker } from "node:worker_threads";
import { messageOf, TetherError } from "../../core/errors.ts";
import type { Logger } from "../../system/logger.ts";
import { jobFor, type ParserAnswers, type ParserJob } from "./jobs.ts";

const JOB_TIMEOUT_MS = 15_000;

interface Request {
  path: string;
  job: ParserJob;
  resolve(answer: unknown): void;
  reject(error: Error): void;
}

/** Parses away from the event loop, one file at a time, so that a hang or a crash costs only that file. */
export class ParserThread {
  private readonly script: string;
  private readonly log: Logger;
  private readonly timeoutMs: number;
  private readonly waiting: Record<keyof ParserAnswers, Request[]> = { outline: [], facts: [] };
  private worker: Worker | undefined;
  private isReady = false;
  private isClosed = false;
  private running: { request: Request; timer: NodeJS.Timeout } | undefined;

  constructor(script: string, log: Logger, timeoutMs = JOB_TIMEOUT_MS) {
    this.script = script;
    this.log = log;
    this.timeoutMs = timeoutMs;
  }

  /** Parses one file; undefined if the parser failed on it. An outline goes first, as an edit is waiting for it. */
  parse<Wanted extends keyof ParserAnswers>(
    wanted: Wanted,
    path: string,
    source: string,
  ): Promise<ParserAnswers[Wanted] | undefined> {
    if (this.isClosed) return Promise.reject(closed());
    return new Promise((resolve, reject) => {
      this.waiting[wanted].push({ path, job: jobFor(wanted, path, source), resolve, reject });
      this.advance();
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.takeRunning()?.reject(closed());
    this.rejectWaiting(closed());
    await this.stop();
  }

  private advance(): void {
    if (this.running) return;
    const queue = [this.waiting.outline, this.waiting.facts].find(({ length }) => length > 0);
    if (!queue) return void this.worker?.unref();
    this.worker ??= this.start();
    this.worker.ref();
    const request = this.isReady && queue.shift();
    if (!request) return;
    this.running = { request, timer: setTimeout(() => this.fail("it took too long"), this.timeoutMs) };
    this.worker.postMessage(request.job);
  }

  private start(): Worker {
    const worker = new Worker(this.script, { execArgv: [] });
    const whileCurrent =
      (handle: (event: unknown) => void) =>
      (event: unknown): void => {
        if (this.worker === worker) handle(event);
      };
    const receive = whileCurrent((answer) => {
      this.isReady = true;
      this.takeRunning()?.resolve(answer);
      this.advance();
    });
    const fail = whileCurrent((cause) => this.fail(messageOf(cause)));
    return worker.on("message", receive).on("error", fail).on("exit", fail);
  }

  private fail(reason: string): void {
    if (!this.isReady)
      this.rejectWaiting(new TetherError(`tether's parser does not start (${reason}). Reinstall tether.`));
    const request = this.takeRunning();
    if (request) this.log.warn({ path: request.path, reason }, "skipped a file that the parser failed on");
    request?.resolve(undefined);
    void this.stop();
    this.advance();
  }

  private async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    this.isReady = false;
    await worker?.terminate();
  }

  private takeRunning(): Request | undefined {
    const { running } = this;
    this.running = undefined;
    clearTimeout(running?.timer);
    return running?.request;
  }

  private rejectWaiting(error: Error): void {
    for (const queue of Object.values(this.waiting)) for (const { reject } of queue.splice(0)) reject(error);
  }
}

function closed(): Error {
  return new TetherError("the registry is closed.");
}
