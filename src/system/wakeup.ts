/** Lets asynchronous code sleep until something it depends on may have changed. */
export class Wakeup {
  private readonly sleepers = new Set<() => void>();

  /** Counts the notifications so far, to tell whether one came while the caller was not listening. */
  count = 0;

  notify(): void {
    this.count++;
    for (const wake of [...this.sleepers]) wake();
  }

  /** Resolves at the next notification, at the time limit, or on abort, whichever is first. */
  next(timeoutMs: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(wake);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, signal?.aborted ? 0 : Math.max(0, timeoutMs));
      this.sleepers.add(wake);
      signal?.addEventListener("abort", wake);
    });
  }
}
