/**
 * How long a request waits for its job: well inside the time after which a shim takes its master for hung.
 */
const WAIT_MS = 700;
const KEEP_UNCOLLECTED_MS = 30_000;

/** Work that may outlast a request, such as a first index. Asking again joins it. */
export class SlowJobs<T> {
  private readonly running = new Map<string, Promise<{ value: T }>>();

  /** Starts or joins the job with this key, and waits a short while. Nothing if it is not done by then. */
  async outcome(key: string, start: () => Promise<T>): Promise<{ value: T } | undefined> {
    const job = this.running.get(key) ?? this.begin(key, start);
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<undefined>((resolve) => {
      timer = setTimeout(resolve, WAIT_MS, undefined);
    });
    const collected = job.finally(() => timer && this.running.delete(key));
    return Promise.race([collected, timeout]).finally(() => {
      clearTimeout(timer);
      timer = undefined;
    });
  }

  private begin(key: string, start: () => Promise<T>): Promise<{ value: T }> {
    const job = start().then((value) => ({ value }));
    const forget = (): void => void (this.running.get(key) === job && this.running.delete(key));
    const expire = (): void => void setTimeout(forget, KEEP_UNCOLLECTED_MS).unref();
    job.then(expire, expire);
    this.running.set(key, job);
    return job;
  }
}
