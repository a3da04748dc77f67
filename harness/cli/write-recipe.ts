import { existsSync } from 'node:fs';
import { recipeOf } from '../authoring/init/recipe.js';
import { writeNew } from '../authoring/init/template.js';
import { discover } from '../job/discovery/index.js';
import { filesIn } from '../job/discovery/project-files.js';
import { optionsFromEnvironment } from '../job/env-options.js';
import type { Job } from '../job/job.js';
import { prepareJob } from '../job/prepare.js';
import type { Report } from '../report/report.js';
import { launchLoop } from '../runner/launch.js';
import { isInterruption } from '../store/events.js';
import { loadWithTask, taskSpecPath } from '../spec/task.js';
import { Abort, usageError } from '../system/abort.js';
import { plain } from '../system/text.js';
import { RECIPE } from './default-spec.js';
import { cancelOnSignals } from './signals.js';
import { terminalProgress } from './terminal.js';

/** With a name, a starter is the likelier wish, unless the project is an app. */
export async function isExistingProject(mustBeApp: boolean): Promise<boolean> {
  const { spec } = loadWithTask(taskSpecPath('.'), { brief: '', commands: [] });
  const { commands, smoke } = (await discover(spec!, [await filesIn(process.cwd())], process.env)).spec;
  return mustBeApp ? smoke !== undefined && !existsSync(RECIPE) : smoke !== undefined || commands.length > 0;
}

/** Discovers the checks of the project here, tries them on a copy, and writes those that pass as its recipe. */
export async function writeRecipe(): Promise<void> {
  if (existsSync(RECIPE)) throw usageError(`${RECIPE} exists, and nothing is overwritten.`);
  const [env, signal, root] = [process.env, cancelOnSignals(), process.cwd()];
  const options = {
    ...optionsFromEnvironment(env),
    inPlace: false,
    task: { brief: '', commands: [] },
    validate: { workspace: root, cleanRoom: false },
  };
  const { job } = await prepareJob(taskSpecPath(root), options, env, signal);
  if (job instanceof Abort) throw job;
  const report = await validateQuietly(job);
  const { files, leftOut } = recipeOf(job, report);
  if (files.size === 1)
    throw usageError(`No check that was found passes today: ${leftOut.join(', ')}.\nSee \`harness report\`.`);
  writeNew(root, files);
  const lines = [
    `Wrote ${[...files.keys()].join(', ')}.`,
    ...leftOut.map((each) => `Left out, since it fails today: ${each}`),
    ...report.notChecked.map((each) => `Not checked: ${each}`),
  ];
  console.log(plain(lines.join('\n')));
}

/** Shows its progress and not its verdict. Throws if it has none. */
export async function validateQuietly(job: Job): Promise<Report> {
  const progress = terminalProgress(job.spec.name, process.stderr);
  const host = { env: process.env, signal: cancelOnSignals(), onProgress: progress.show };
  const { ending, report } = await launchLoop(job, host).finally(progress.close);
  if (report && !isInterruption(ending)) return report;
  throw new Abort(ending.kind === 'cancelled' ? 'cancelled' : 'infrastructure', ending.message ?? ending.kind);
}
