import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createPatch } from 'diff';
import writeFileAtomic from 'write-file-atomic';
import { recordingFiles } from '../../../spec/resources/recordings.js';
import type { AssertionResult } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { messageOf } from '../../../system/abort.js';
import type { JudgeAdapter, TierContext } from '../../tier.js';
import type { Verdict } from '../verdict.js';
import { HELPERS_FILE, helpersText } from './helpers-file.js';
import { recordingText } from './text.js';
import type { Flaw } from './validate.js';

const CONFIG = `// Runs these recordings without the harness, against an app that is already up:
//   BASE_URL=http://localhost:5173 npx playwright test --config THIS_FOLDER
export default {
  workers: 1,
  use: { baseURL: process.env.BASE_URL, launchOptions: { executablePath: process.env.HARNESS_CHROMIUM } },
};
`;

/** Saves a pass as a test, unless it has a flaw. */
export function saveRecording(
  { spec, redactor }: TierContext,
  { recordings, recordsTo }: JudgeAdapter,
  { assertion, verdict, flaw }: { assertion: Assertion; verdict: Verdict; flaw: Flaw | undefined },
): AssertionResult['recording'] {
  const { own } = recordingFiles(spec, assertion);
  const folder = recordsTo ?? path.dirname(own);
  const file = path.join(folder, path.basename(own));
  const notKept = (reason: string): AssertionResult['recording'] => ({ state: 'not-kept', file, reason });
  if (flaw) return notKept(flaw.reason);
  const [previous, text] = [recordings.get(assertion.id), recordingText(assertion, verdict.script!)];
  if (previous && verdict.abandoned?.length)
    return notKept('a verification failed on the way to it, so the earlier recording stays');
  if (redactor.redact(text) !== text) return notKept('it would hold a secret');

  recordings.set(assertion.id, text);
  try {
    const config = path.join(folder, 'playwright.config.mjs');
    mkdirSync(folder, { recursive: true });
    if (!existsSync(config)) writeFileSync(config, CONFIG);
    writeFileAtomic.sync(path.join(folder, HELPERS_FILE), helpersText());
    writeFileAtomic.sync(file, text);
  } catch (error) {
    return notKept(`it could not be saved (${messageOf(error)})`);
  }
  if (previous === undefined || previous === text) return { state: 'kept', file };
  return { state: 'replaced', file, diff: createPatch(path.basename(file), previous, text) };
}
