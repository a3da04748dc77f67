import { WorkspaceWatcher } from '../workspace/watcher.js';

/** An editor's save is several events. */
const SETTLE_MS = 15;
const MAX_RERUNS_IN_A_ROW = 3;

export interface SaveListener {
  onSave(): void;
  /** These files changed during validation after validation, so the checks themselves must be writing them. */
  onEndlessChanges(files: string[]): void;
}

/** Tells a user's saves in a workspace from what the agent and the checks write there. */
export class Saves {
  readonly #watcher: WorkspaceWatcher;
  #rerunsInARow = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;
  #looking: Promise<unknown> = Promise.resolve();
  #isBusy = false;
  #isDirty = false;

  constructor(
    workspace: string,
    private readonly listener: SaveListener,
  ) {
    this.#watcher = new WorkspaceWatcher(workspace, () => this.#lookSoon());
  }

  /** Nothing that is written meanwhile counts as a save. */
  async duringCycle<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.#pause();
    try {
      return await work();
    } finally {
      await this.#watcher.changes();
      this.#isBusy = this.#isDirty = false;
    }
  }

  /** `work` is told whether anything was saved since the last validation. A save meanwhile asks for another. */
  async duringChecks<Result>(work: (isDirty: boolean) => Promise<Result>): Promise<Result> {
    const wasAboutToLook = await this.#pause();
    const isDirty = (wasAboutToLook && (await this.#watcher.changes()).length > 0) || this.#isDirty;
    this.#isDirty = false;
    try {
      return await work(isDirty);
    } finally {
      this.#isBusy = false;
      this.#looking = this.#lookAfterChecks();
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#isBusy = true;
    this.#watcher.close();
  }

  async #pause(): Promise<boolean> {
    const wasAboutToLook = this.#timer !== undefined;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#isBusy = true;
    await this.#looking;
    return wasAboutToLook;
  }

  #lookSoon(): void {
    if (this.#isBusy) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#looking = this.#looking.then(async () => this.#report(await this.#watcher.changes()));
    }, SETTLE_MS);
  }

  async #lookAfterChecks(): Promise<void> {
    const changed = await this.#watcher.changes();
    this.#rerunsInARow = new Map(changed.map((file) => [file, (this.#rerunsInARow.get(file) ?? 0) + 1]));
    const restless = changed.filter((file) => this.#rerunsInARow.get(file)! >= MAX_RERUNS_IN_A_ROW);
    if (restless.length > 0) this.listener.onEndlessChanges(restless);
    this.#isDirty ||= restless.length > 0;
    this.#report(changed.filter((file) => !restless.includes(file)));
  }

  #report(saved: string[]): void {
    if (saved.length === 0) return;
    this.#isDirty = true;
    if (!this.#isBusy) this.listener.onSave();
  }
}
