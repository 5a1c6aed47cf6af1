/** Runs asynchronous steps one at a time, in the order given. One that fails holds up no other. */
export class Serial {
  private last = Promise.resolve();

  /** Resolves when every step so far has ended, however it did. */
  get done(): Promise<void> {
    return this.last;
  }

  run<T>(step: () => Promise<T>): Promise<T> {
    const outcome = this.last.then(step);
    this.last = outcome.then(ignore, ignore);
    return outcome;
  }
}

function ignore(): void {}
