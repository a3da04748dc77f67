import { specForRun } from '../../job/narrow-spec.js';
import { prepareJob } from '../../job/prepare.js';
import { loadSpec } from '../../spec/load.js';
import { Abort } from '../../system/abort.js';
import { count } from '../../system/text.js';
import { examine, type Finding } from './finding.js';
import { examineMachine, examineOptional } from './machine.js';
import { examineNeeds, type Visit } from './needs.js';

export async function* doctor(
  root: string,
  specs: string[],
  visit: Visit,
  onlySpecs: boolean,
): AsyncGenerator<Finding> {
  if (!onlySpecs) yield* examineMachine(root, visit.env);
  if (specs.length === 0) yield* examineOptional(root, visit.env);
  for (const file of specs) {
    yield await examine('spec', async () => {
      const { job } = await prepareJob(file, visit.options, visit.env, visit.signal);
      if (job instanceof Abort) throw new Abort(job.code, `${file}: ${job.message}`);
      return `${file} has ${count(job.checks.length, 'check')}`;
    });
    // What could be read of a spec with mistakes still says what it needs.
    const { spec } = loadSpec(file);
    if (spec && !onlySpecs) yield* examineNeeds(specForRun(spec, visit.options), visit);
  }
}
