import { existsSync, realpathSync } from 'node:fs';
import type { ReviewFinding } from '../authoring/review/finding.js';
import { review } from '../authoring/review/index.js';
import { prepareJob } from '../job/prepare.js';
import { optionsFromEnvironment } from '../job/env-options.js';
import { EXIT_CODES } from '../store/events.js';
import { describeSource } from '../spec/parse/problems.js';
import { Abort, infrastructure, usageError } from '../system/abort.js';
import { count, firstLines, indent, plain } from '../system/text.js';
import type { Flags, review as command } from './commands.js';
import { specOrRecipe } from './default-spec.js';
import { cancelOnSignals } from './signals.js';

const MAX_SECONDS = 86_400;
const MAX_IDS_SHOWN = 30;

export async function reviewCommand(spec: string | undefined, flags: Flags<typeof command>): Promise<number> {
  const { workspace, json, strict, experiments, maxDamage } = flags;
  const seconds = Math.min(flags.timeLimit, MAX_SECONDS);
  if (workspace !== undefined && !experiments) throw usageError('--workspace is for the experiments.');
  if (workspace !== undefined && !(workspace && existsSync(`${workspace}/`)))
    throw usageError(`The workspace "${workspace}" is not a folder.`);

  const { env } = process;
  const timeUp = new AbortController();
  const remedy = 'What is not listed above was not tried. Raise --time-limit, or lower --max-damage.';
  setTimeout(() => timeUp.abort(infrastructure(`The ${seconds} s were up.`, remedy)), seconds * 1000).unref();
  const signal = AbortSignal.any([cancelOnSignals(), timeUp.signal]);
  const options = { ...optionsFromEnvironment(env), continue: undefined };
  const findings: ReviewFinding[] = [];
  let abort: Abort | undefined;
  try {
    const { job } = await prepareJob(specOrRecipe(spec), options, env, signal);
    if (job instanceof Abort) throw job;
    const reference = workspace && realpathSync(workspace);
    const onStep = (step: string): void => console.error(`… ${step}`);
    for await (const finding of review(job, { experiments, reference, maxDamage, env, signal, onStep })) {
      if (!json && finding.part !== findings.at(-1)?.part) console.log(finding.part);
      if (!json) console.log(plain(describe(finding)));
      findings.push(finding);
    }
  } catch (error) {
    if (!(error instanceof Abort)) throw error;
    abort = error;
  }

  const [faults = 0, warnings = 0, untried = 0] = ['fault', 'warning', 'untried'].map(
    (wanted) => findings.filter(({ level }) => level === wanted).length,
  );
  const exitCode = abort ? EXIT_CODES[abort.code] : Number(faults > 0 || (strict && warnings > 0));
  if (json) console.log(JSON.stringify({ formatVersion: 1, exitCode, findings, error: abort?.message }, null, 2));
  else if (abort) console.error(plain(`${findings.length > 0 ? '\nThe review is incomplete. ' : ''}${abort.message}`));
  else console.log(`\n${count(faults, 'fault')}, ${count(warnings, 'warning')}, ${untried} untried.`);
  return exitCode;
}

function describe({ level, file, line = 1, message, ids = [], remedy }: ReviewFinding): string {
  const place = file ? `${describeSource({ file, line })}: ` : '';
  const lines = [place + message, !message.includes('\n') && indent(firstLines(ids, MAX_IDS_SHOWN), 2), remedy];
  return `  ${level.padEnd(8)} ${indent(lines.filter(Boolean).join('\n'), 11).trimStart()}`;
}
