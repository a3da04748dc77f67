/** Lets jobs run side by side, in the order in which they ask. Each says how many may run at once, itself included. */
export class Limiter {
  readonly #running = new Set<{ limit: number }>();
  readonly #waiting: { limit: number; start(): void }[] = [];

  async use<Result>(limit: number, work: () => Promise<Result>): Promise<Result> {
    const job = { limit, start: (): void => {} };
    await new Promise<void>((start) => {
      this.#waiting.push(Object.assign(job, { start }));
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#running.delete(job);
      this.#admit();
    }
  }

  #admit(): void {
    for (let [next] = this.#waiting; next; [next] = this.#waiting) {
      if ([next, ...this.#running].some(({ limit }) => this.#running.size >= limit)) return;
      this.#running.add(this.#waiting.shift()!);
      next.start();
    }
  }
}
