import { specForRun } from '../../job/narrow-spec.js';
import { prepareJob } from '../../job/prepare.js';
import { loadSpec } from '../../spec/load.js';
import { describeWarnings } from '../../spec/parse/problems.js';
import { Abort } from '../../system/abort.js';
import { count } from '../../system/text.js';
import { diagnose, type Diagnosis } from './diagnosis.js';
import { diagnoseMachine, diagnoseOptional } from './machine.js';
import { diagnoseRequirements, type DoctorContext } from './spec-requirements.js';

export async function* doctor(
  root: string,
  specs: string[],
  context: DoctorContext,
  onlySpecs: boolean,
): AsyncGenerator<Diagnosis> {
  if (!onlySpecs) yield* diagnoseMachine(root, context.env);
  if (specs.length === 0) yield* diagnoseOptional(root, context.env);
  for (const file of specs) {
    yield await diagnose('spec', async () => {
      const { job } = await prepareJob(file, context.options, context.env, context.signal);
      if (job instanceof Abort) throw new Abort(job.code, `${file}: ${job.message}`);
      return `${file} has ${count(job.checks.length, 'check')}`;
    });
    // What could be read of a spec with mistakes still says what it needs.
    const { spec, warnings } = loadSpec(file);
    for (const message of describeWarnings(warnings)) yield { subject: 'spec', state: 'warning', message };
    if (spec && !onlySpecs) yield* diagnoseRequirements(specForRun(spec, context.options), context);
  }
}
