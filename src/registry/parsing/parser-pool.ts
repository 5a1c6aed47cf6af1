import { availableParallelism } from "node:os";
import type { Logger } from "../../system/logger.ts";
import type { ParserAnswers } from "./jobs.ts";
import { ParserThread } from "./parser-thread.ts";

const MOST_THREADS = 4;
/** The length of a long run. Fewer files are parsed before another thread would have started. */
const FILES_BEFORE_EXTRA_THREADS = 20;

/** One thread that stays, and for a long run of files one more for each further core. */
export class ParserPool {
  private readonly start: () => PooledThread;
  private readonly first: PooledThread;
  private extraThreads: PooledThread[] = [];
  private latest: Promise<unknown> | undefined;
  private filesInRun = 0;
  private isClosed = false;

  constructor(script: string, log: Logger) {
    this.start = () => ({ thread: new ParserThread(script, log), jobs: 0 });
    this.first = this.start();
  }

  /**
   * Parses one file. Facts come in the order asked for, which is the order in which the matcher takes files that
   * tie.
   */
  parse<Wanted extends keyof ParserAnswers>(
    wanted: Wanted,
    path: string,
    source: string,
  ): Promise<ParserAnswers[Wanted] | undefined> {
    const pooled = wanted === "facts" && !this.isClosed ? this.leastBusy() : this.first;
    pooled.jobs++;
    const answer = pooled.thread.parse(wanted, path, source).finally(() => pooled.jobs--);
    if (wanted !== "facts") return answer;
    const inTurn = Promise.allSettled([this.latest, answer]).then(() => answer);
    this.latest = inTurn;
    return inTurn;
  }

  /** Ends the extra threads to free their memory, unless a thread is still at work. */
  rest(): void {
    if ([this.first, ...this.extraThreads].some(({ jobs }) => jobs > 0)) return;
    for (const { thread } of this.extraThreads.splice(0)) void thread.close();
    this.filesInRun = 0;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.first, ...this.extraThreads].map(({ thread }) => thread.close()));
  }

  private leastBusy(): PooledThread {
    if (++this.filesInRun === FILES_BEFORE_EXTRA_THREADS)
      this.extraThreads = Array.from(
        { length: Math.min(MOST_THREADS, availableParallelism()) - 1 },
        this.start,
      );
    return this.extraThreads.reduce(
      (least, pooled) => (pooled.jobs < least.jobs ? pooled : least),
      this.first,
    );
  }
}

interface PooledThread {
  thread: ParserThread;
  jobs: number;
}
