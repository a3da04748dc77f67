import type { Key } from 'node:readline';

/** Vitest has no use for it while it waits. */
export const GO_KEY = 'c';

/** Something that may cost money, which waits for a key press. Only the latest offer stands. */
export class KeyPrompt {
  #accept: (() => void) | undefined;
  #vitestsListeners: unknown[] | undefined;

  get canBeAccepted(): boolean {
    return process.stdin.isTTY;
  }

  /** Must be called while Vitest has the keyboard, and not one of its prompts. */
  make(accept: () => void): void {
    this.#accept = accept;
    if (this.#vitestsListeners || !this.canBeAccepted) return;
    this.#vitestsListeners = process.stdin.listeners('keypress').filter(({ name }) => name === 'keypressHandler');
    process.stdin.on('keypress', this.#onKey);
  }

  withdraw(): void {
    this.#accept = undefined;
  }

  close(): void {
    process.stdin.off('keypress', this.#onKey);
  }

  readonly #onKey = (_: string, key?: Key): void => {
    // Vitest stops listening while a filter is typed, and a letter of that is no consent.
    const listening: unknown[] = process.stdin.listeners('keypress');
    const isWaiting = this.#vitestsListeners?.some((listener) => listening.includes(listener));
    if (key?.sequence !== GO_KEY || !isWaiting) return;
    const accept = this.#accept;
    this.withdraw();
    accept?.();
  };
}
