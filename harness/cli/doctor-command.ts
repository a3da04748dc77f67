import type { Diagnosis } from '../authoring/doctor/diagnosis.js';
import { doctor } from '../authoring/doctor/index.js';
import { optionsFromEnvironment } from '../job/env-options.js';
import { EXIT_CODES } from '../store/events.js';
import { specsOf } from '../spec/project-specs.js';
import { indent, plain } from '../system/text.js';
import { usageError } from '../system/abort.js';
import type { Flags, doctor as command } from './commands.js';
import { wholePath } from './default-spec.js';
import { cancelOnSignals } from './signals.js';

export async function doctorCommand(spec: string | undefined, flags: Flags<typeof command>): Promise<number> {
  const { recipeOnly: onlySpecs, askAgent, askLedger, json } = flags;
  const specs = spec === undefined ? specsOf('.') : [wholePath(spec)];
  if (onlySpecs && (askAgent || askLedger))
    throw usageError('--recipe-only only reads the files, so it cannot go with an --ask flag.');
  if (specs.length === 0 && (onlySpecs || askAgent || askLedger))
    throw usageError('Give the path of a spec: there is none in specs/ or .harness/.');

  const { env } = process;
  const context = { env, signal: cancelOnSignals(), options: optionsFromEnvironment(env), askAgent, askLedger };
  const findings: Diagnosis[] = [];
  for await (const diagnosis of doctor(process.cwd(), specs, context, onlySpecs)) {
    context.signal.throwIfAborted();
    findings.push(diagnosis);
    const { state, subject, message } = diagnosis;
    if (!json) console.log(plain(`${state.padEnd(8)} ${subject.padEnd(10)} ${indent(message, 20).trimStart()}`));
  }
  const has = (wanted: Diagnosis['state']): boolean => findings.some(({ state }) => state === wanted);
  const exitCode = has('mistake') ? EXIT_CODES['bad-spec'] : has('missing') ? EXIT_CODES.infrastructure : 0;
  if (json) console.log(JSON.stringify({ formatVersion: 1, exitCode, findings }, null, 2));
  return exitCode;
}
