// Records what an app does today, for later checks to replay with no model.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { withAssertions } from '../../job/added-assertions.js';
import type { Job } from '../../job/job.js';
import { prepareJob } from '../../job/prepare.js';
import { unknownUsers } from '../../loop/planner/assertion.js';
import type { Usage } from '../../model/usage.js';
import type { Report } from '../../report/report.js';
import { journeyFile, journeyId, journeyOf, loadJourneys } from '../../spec/resources/journeys.js';
import { recordingFiles } from '../../spec/resources/recordings.js';
import { fillOwnPrompt } from '../../spec/resources/templates.js';
import { Abort } from '../../system/abort.js';
import { indent } from '../../system/text.js';
import { writeNew } from '../init/template.js';
import { mistakesOfDraft } from './brief.js';
import { placesOf, withUsers } from './files.js';
import { ask, describeRecipe, type Planner } from './planner.js';
import { journeysPlanSchema, MAX_JOURNEYS } from './schema.js';

export interface Recorded {
  kept: string[];
  dropped: string[];
  /** Of the planner. The report has the judge's. */
  usage: Usage;
  report: Report;
}

export async function recordJourneys(planner: Planner, validate: (job: Job) => Promise<Report>): Promise<Recorded> {
  const { recipe, config, options, env, signal } = planner;
  const { root } = recipe;
  const earlier = loadJourneys(recipe, []).journeys;
  const recorded = indent(earlier.map(({ statement }) => `Already recorded: ${statement}`).join('\n'));
  const draft = `.draft-${process.pid}`;
  const { plan, usage } = await ask(planner, {
    prompt: fillOwnPrompt('journeys', { known: `${describeRecipe(recipe)}\n${recorded}`, most: String(MAX_JOURNEYS) }),
    brief: '',
    schema: journeysPlanSchema,
    mistakesIn: (planned) => [
      ...unknownUsers(planned.assertions, Object.keys({ ...recipe.users, ...planned.users })),
      ...mistakesOfDraft(root, draft, new Map([[placesOf(draft).spec, withUsers(recipe, planned).toString()]])),
    ],
  });
  if (Object.keys(plan.users).length > 0) await writeFileAtomic(recipe.file, withUsers(recipe, plan).toString());

  const asked = { ...options, inPlace: false, validate: { workspace: root, cleanRoom: false } };
  const { job: whole } = await prepareJob(recipe.file, asked, env, signal);
  if (whole instanceof Abort) throw whole;
  const journeys = plan.assertions
    .map((each) => journeyOf(journeyId(each.id, each), each, { file: recipe.file, line: 1 }))
    .filter(({ id }) => !earlier.some((each) => each.id === id));
  const job = withAssertions({ ...whole, judging: 'replay', spec: { ...whole.spec, planner: config } }, journeys);
  const report = await validate(job);

  const files = new Map<string, string>();
  const results = report.semanticValidation?.assertions ?? [];
  const kept = journeys.filter(({ id }) =>
    results.some((each) => each.id === id && each.passed && each.recording?.state === 'kept'),
  );
  for (const journey of kept) {
    const { own, delivered } = recordingFiles(job.spec, journey);
    const { file, text } = journeyFile(journey, job.spec);
    files.set(file, text).set(path.relative(root, delivered), readFileSync(own, 'utf8'));
  }
  writeNew(root, files);
  const statementsOf = (some: typeof journeys): string[] => some.map(({ statement }) => statement);
  return {
    kept: statementsOf(kept),
    dropped: statementsOf(journeys.filter((each) => !kept.includes(each))),
    usage,
    report,
  };
}
