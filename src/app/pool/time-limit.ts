/** Time that can be spent in several waits. */
export class TimeLimit {
  spentMilliseconds = 0;

  constructor(
    readonly seconds: number,
    readonly whenSpent: () => Error,
  ) {}

  /** Rejects if the time runs out first. */
  spend<Value>(wait: Promise<Value>): Promise<Value> {
    const start = performance.now();
    let timer: NodeJS.Timeout;
    return new Promise<Value>((resolve, reject) => {
      const left = 1000 * this.seconds - this.spentMilliseconds;
      if (left <= 0) reject(this.whenSpent());
      else timer = setTimeout(() => reject(this.whenSpent()), left);
      wait.then(resolve, reject);
    }).finally(() => {
      clearTimeout(timer);
      this.spentMilliseconds += performance.now() - start;
    });
  }
}
