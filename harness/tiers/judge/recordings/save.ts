import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createPatch } from 'diff';
import writeFileAtomic from 'write-file-atomic';
import { recordingFile } from '../../../spec/resources/recordings.js';
import type { AssertionResult } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { messageOf } from '../../../system/abort.js';
import { prove } from '../../chain/proof.js';
import type { JudgeAdapter } from '../../tier.js';
import type { AppUnderTest } from '../app-under-test.js';
import type { Verdict } from '../session/judge-session.js';
import { HELPERS_FILE, helpersText } from './helpers-file.js';
import { recordingText } from './text.js';
import { validateRecording } from './validate.js';

const CONFIG = `// Runs these recordings without the harness, against an app that is already up:
//   BASE_URL=http://localhost:5173 npx playwright test --config THIS_FOLDER
export default {
  workers: 1,
  use: { baseURL: process.env.BASE_URL, launchOptions: { executablePath: process.env.HARNESS_CHROMIUM } },
};
`;

/** Saves the judge's passes as tests, if they prove able both to pass and to fail. */
export class RecordingSaver {
  readonly #problems = new Map<Verdict, Promise<string | undefined>>();

  constructor(
    private readonly app: AppUnderTest,
    private readonly assertions: Assertion[],
    private readonly adapter: JudgeAdapter,
  ) {}

  /** Validates a pass while the judge thinks, unless its replays would leave data or transactions in the judge's way. */
  startEarly(verdict: Verdict): void {
    const { context, resetCommand } = this.app;
    if (verdict.passed && !context.chain && (resetCommand || verdict.onlyLooked))
      this.#problemOf(verdict).catch(() => {});
  }

  async save(verdict: Verdict): Promise<AssertionResult['recording']> {
    const { recordings, recordsTo } = this.adapter;
    const assertion = this.#assertionOf(verdict);
    const own = recordingFile(this.app.context.spec, assertion);
    const folder = recordsTo ?? path.dirname(own);
    const file = path.join(folder, path.basename(own));
    const reason = await this.#problemOf(verdict);
    if (reason) return { state: 'not-kept', file, reason };

    const [previous, text] = [recordings.get(assertion.id), recordingText(assertion, verdict.script!)];
    recordings.set(assertion.id, text);
    try {
      const config = path.join(folder, 'playwright.config.mjs');
      mkdirSync(folder, { recursive: true });
      if (!existsSync(config)) writeFileSync(config, CONFIG);
      writeFileAtomic.sync(path.join(folder, HELPERS_FILE), helpersText());
      writeFileAtomic.sync(file, text);
    } catch (error) {
      return { state: 'not-kept', file, reason: `it could not be saved (${messageOf(error)})` };
    }
    if (previous === undefined || previous === text) return { state: 'kept', file };
    return { state: 'replaced', file, diff: createPatch(path.basename(file), previous, text) };
  }

  #assertionOf({ id }: Verdict): Assertion {
    return this.assertions.find((assertion) => assertion.id === id)!;
  }

  #problemOf(verdict: Verdict): Promise<string | undefined> {
    if (!this.#problems.has(verdict)) this.#problems.set(verdict, this.#findProblem(verdict));
    return this.#problems.get(verdict)!;
  }

  async #findProblem(verdict: Verdict): Promise<string | undefined> {
    const { redactor, chain } = this.app.context;
    const assertion = this.#assertionOf(verdict);
    if (verdict.basis !== 'verified' || !verdict.script) return 'it has no verification';
    if (this.adapter.recordings.has(assertion.id) && verdict.abandoned?.length)
      return 'a verification failed on the way to it, so the earlier recording stays';
    const text = recordingText(assertion, verdict.script);
    if (redactor.redact(text) !== text) return 'it would hold a secret';
    // Steps that never sign would fail the ledger's check in every later run, however right the app is.
    if (chain && assertion.executableWithTestSigner && !(await prove(chain, assertion, verdict)).result.passed)
      return 'the ledger does not confirm it';
    return validateRecording(verdict.script, this.app, assertion);
  }
}
