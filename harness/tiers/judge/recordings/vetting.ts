import type { Assertion } from '../../../spec/schemas/contract.js';
import type { AppUnderTest } from '../app-under-test.js';
import type { Verdict } from '../verdict.js';
import { ONLY_LOOKS } from '../steps/step.js';
import { validateRecording, type Flaw } from './validate.js';

/** Tries each of the judge's verified passes once, to learn whether it can both pass again and fail. */
export class Vetting {
  /** Resolves once no replay has the app. They share its data with each other and with the judge. */
  idle: Promise<unknown> = Promise.resolve();
  readonly #flaws = new Map<Verdict, Promise<Flaw | undefined>>();

  constructor(
    private readonly app: AppUnderTest,
    private readonly assertions: Assertion[],
    /** The text of each recording that has just failed, by its assertion's id. */
    readonly failedRecordings: Map<string, string>,
  ) {}

  /** Whether its replays would leave no data or transactions in the way of the judge's next assertion. */
  leavesNoTrace({ onlyLooked }: Verdict): boolean {
    const { context, resetCommand } = this.app;
    return !context.wallet && Boolean(resetCommand ?? onlyLooked);
  }

  flawOf(verdict: Verdict): Promise<Flaw | undefined> {
    if (!this.#flaws.has(verdict)) {
      const flaw = this.idle.then(() => this.#find(verdict));
      this.#flaws.set(verdict, flaw);
      this.idle = flaw.catch(() => {});
    }
    return this.#flaws.get(verdict)!;
  }

  async #find(verdict: Verdict): Promise<Flaw | undefined> {
    const { id, passed, basis, script, onlyLooked } = verdict;
    if (!passed || basis !== 'verified' || !script) return { reason: 'it has no verification' };
    const { wallet } = this.app.context;
    const assertion = this.assertions.find((each) => each.id === id)!;
    // Steps that never sign would fail the ledger's check in every later run, however right the app is.
    if (wallet && assertion.executableWithTestSigner && !(await wallet.confirms(assertion, verdict)))
      return { reason: 'the ledger does not confirm it' };
    const overruled = this.failedRecordings.get(id);
    if (overruled && onlyLooked && usesApp(overruled))
      return { reason: 'it only looks, and the recording that failed uses the app', cannotFail: 'Use the app too.' };
    return validateRecording(script, this.app, assertion);
  }
}

/** A recording of format 1 has no mark, so its code is read too. */
function usesApp(recording: string): boolean {
  return !recording.includes(ONLY_LOOKS) && /await act\(|\.(click|fill|press)\(/.test(recording);
}
