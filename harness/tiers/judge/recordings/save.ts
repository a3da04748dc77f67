import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createPatch } from 'diff';
import writeFileAtomic from 'write-file-atomic';
import { recordingFile, recordingHeader } from '../../../spec/resources/recordings.js';
import type { AssertionResult } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { messageOf } from '../../../system/abort.js';
import { indent, oneLine } from '../../../system/text.js';
import { prove } from '../../chain/proof.js';
import type { AppUnderTest } from '../app-under-test.js';
import type { Verdict } from '../session/judge-session.js';
import { HELPERS } from '../steps/helpers.js';
import { ONLY_LOOKS, onlyLooks, replayCode, type Step } from '../steps/step.js';
import { validateRecording } from './validate.js';

const CONFIG = `// Runs these recordings without the harness, against an app that is already up:
//   BASE_URL=http://localhost:5173 npx playwright test --config THIS_FOLDER
export default {
  workers: 1,
  use: { baseURL: process.env.BASE_URL, launchOptions: { executablePath: process.env.HARNESS_CHROMIUM } },
};
`;

export function recordingText(assertion: Assertion, steps: Step[]): string {
  const code = steps.map(replayCode).join('\n');
  const setup = {
    unique: 'const unique = "u" + Math.random().toString(16).slice(2, 12);',
    appDir: 'const appDir = process.env.HARNESS_APP_DIR ?? ".";',
    before: 'const before = {};',
    last: 'const last = {};',
    errors: 'const errors = watchErrors(page);',
    settled: 'const settled = watchRequests(page);',
  };
  const usedIn = (text: string, parts: Record<string, string>): string[] =>
    Object.entries(parts).flatMap(([name, source]) => (new RegExp(`(?<![\\w.])${name}\\b`).test(text) ? [source] : []));
  const body = [usedIn(code, setup).join('\n'), code].filter(Boolean).join('\n\n');
  // A helper calls only those that are listed after it.
  const helpers = Object.entries(HELPERS).reduce<string[]>(
    (used, [name, source]) => [...used, ...usedIn([body, ...used].join(), { [name]: source })],
    [],
  );
  const title = JSON.stringify(`${assertion.id}: ${oneLine(assertion.statement, 160)}`);
  const head = `${recordingHeader(assertion)}\n// Made from a judge's steps. You may edit it; keep the line above.\n${onlyLooks(steps) ? `${ONLY_LOOKS}\n` : ''}import { expect, test } from "@playwright/test";`;
  return `${[head, `test(${title}, async ({ page }) => {\n${indent(body, 2)}\n});`, ...helpers].join('\n\n')}\n`;
}

/** Saves a judge's pass as a test, if it proves able both to pass and to fail. `recordings` is the run's own copy. */
export async function saveRecording(
  verdict: Verdict,
  assertion: Assertion,
  app: AppUnderTest,
  recordings: Map<string, string>,
): Promise<AssertionResult['recording']> {
  const { spec, redactor, chain, judge } = app.context;
  const own = recordingFile(spec, assertion);
  const file = judge?.recordsTo ? path.join(judge.recordsTo, path.basename(own)) : own;
  const refuse = (reason: string): AssertionResult['recording'] => ({ state: 'not-kept', file, reason });
  if (verdict.basis !== 'verified' || !verdict.steps) return refuse('it has no verification');
  if (recordings.has(assertion.id) && verdict.abandoned?.length)
    return refuse('a verification failed on the way to it, so the earlier recording stays');
  const text = recordingText(assertion, verdict.steps);
  if (redactor.redact(text) !== text) return refuse('it would hold a secret');
  // Steps that never sign would fail the ledger's check in every later run, however right the app is.
  if (chain && assertion.executableWithTestSigner && !(await prove(chain, assertion, verdict)).result.passed)
    return refuse('the ledger does not confirm it');
  const problem = await validateRecording(verdict.steps, app, assertion);
  if (problem) return refuse(problem);

  const previous = recordings.get(assertion.id);
  recordings.set(assertion.id, text);
  try {
    const config = path.join(path.dirname(file), 'playwright.config.mjs');
    mkdirSync(path.dirname(file), { recursive: true });
    if (!existsSync(config)) writeFileSync(config, CONFIG);
    writeFileAtomic.sync(file, text);
  } catch (error) {
    return refuse(`it could not be saved (${messageOf(error)})`);
  }
  if (previous === undefined || previous === text) return { state: 'kept', file };
  return { state: 'replaced', file, diff: createPatch(path.basename(file), previous, text) };
}
