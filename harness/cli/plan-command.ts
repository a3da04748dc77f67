import { existsSync } from 'node:fs';
import path from 'node:path';
import { isPlanned, planBrief } from '../authoring/plan/brief.js';
import { describePlan } from '../authoring/plan/describe.js';
import { placesOf, type Brief } from '../authoring/plan/files.js';
import { recordJourneys } from '../authoring/plan/journeys.js';
import type { Planner } from '../authoring/plan/planner.js';
import { isEmptyFolder, startProject } from '../authoring/plan/starter.js';
import { overrideAgent } from '../job/agent-override.js';
import { writtenSecrets } from '../job/environments.js';
import { optionsFromEnvironment } from '../job/env-options.js';
import type { JobOptions } from '../job/job.js';
import { describeUsage } from '../model/usage.js';
import { JOURNEYS_FOLDER } from '../model/workspace-layout.js';
import { StandaloneAgent } from '../operations/run-agent.js';
import { loadSpec } from '../spec/load.js';
import { badSpec, type Problem } from '../spec/parse/problems.js';
import { readText } from '../spec/parse/read-text.js';
import { agentSchema } from '../spec/schemas/agent.js';
import type { Spec } from '../spec/spec.js';
import { usageError } from '../system/abort.js';
import { digestOf } from '../system/cache.js';
import { indent, plain, slug } from '../system/text.js';
import type { Flags, plan } from './commands.js';
import { RECIPE } from './default-spec.js';
import { cancelOnSignals } from './signals.js';
import { validateQuietly, writeRecipe } from './write-recipe.js';

const MAX_BRIEF_BYTES = 60_000;

type PlanFlags = Partial<Flags<typeof plan>>;

export async function planCommand(file: string | undefined, flags: PlanFlags): Promise<number> {
  if (flags.existing && (file ?? flags.task) !== undefined) throw usageError('--existing takes no brief and no task.');
  if (flags.existing) return planExisting(flags);
  const { specPath } = await ensurePlan(file, flags);
  console.log(`\nRead and edit ${specPath} and the files that it names, then: harness run ${specPath}`);
  return 0;
}

/** Plans a brief, unless that is done, and prints the plan. `planning` is what it cost. */
export async function ensurePlan(
  file: string | undefined,
  flags: PlanFlags,
): Promise<{ specPath: string; planning: JobOptions['planning'] }> {
  const brief = readBrief(file, flags.task);
  const specPath = placesOf(brief.name).spec;
  let planning: JobOptions['planning'];
  if (!isPlanned(process.cwd(), brief)) {
    const planner = await plannerOf(flags);
    const generator = flags.agent ? overrideAgent(planner.recipe.generator, { agent: flags.agent }) : undefined;
    if (writtenSecrets({ generator: generator ?? planner.config, planner: planner.config }).length > 0)
      throw usageError(
        "The agent's settings hold a secret, which the plan would store. Export it in your shell instead.",
      );
    console.error('Planning…');
    const { usage, earlier } = await planBrief(planner, brief, generator);
    planning = { provider: planner.config.provider, model: planner.config.model, usage };
    console.error(`Planned: ${describeUsage(usage)}`);
    if (earlier) console.log(`The brief has changed. Its earlier plan is now in ${path.relative('.', earlier)}.`);
  }
  console.log(`\n${describePlan(loaded(specPath))}`);
  return { specPath, planning };
}

async function planExisting(flags: PlanFlags): Promise<number> {
  const { kept, dropped, usage, report } = await recordJourneys(await plannerOf(flags), validateQuietly);
  const blocks = [
    kept.length > 0 && `Recorded in ${JOURNEYS_FOLDER}, for you to commit:\n${indent(kept.join('\n'), 2)}`,
    dropped.length > 0 && `Left out, with no recorded pass (see \`harness report\`):\n${indent(dropped.join('\n'), 2)}`,
    `Planner: ${describeUsage(usage)}\nJudge: ${describeUsage(report.usage)}`,
  ];
  console.log(plain(blocks.filter(Boolean).join('\n\n')));
  return kept.length > 0 ? 0 : 1;
}

function readBrief(file: string | undefined, task: string | undefined): Brief {
  if ((file === undefined) === (task === undefined)) throw usageError("Give either a brief's file or --task TEXT.");
  const problems: Problem[] = [];
  const text = file === undefined ? task! : readText(path.resolve(file), problems);
  if (text === undefined) throw badSpec(problems);
  if (text.trim() === '') throw usageError('The brief has no text.');
  if (Buffer.byteLength(text) > MAX_BRIEF_BYTES) throw usageError('The brief is over 60 kB. Split it into several.');
  const digest = digestOf(text.trim()).slice(0, 16);
  const words = text.trim().split(/\s+/).slice(0, 4).join(' ');
  const name = slug(file === undefined ? `${words} ${digest.slice(0, 4)}` : path.parse(file).name).toLowerCase();
  // The project's own recipe has that name.
  return { name: name === 'spec' ? 'spec-plan' : name, text, file: file && path.resolve(file), digest };
}

/** All that can be wrong is found before the planner is paid. */
async function plannerOf(flags: PlanFlags): Promise<Planner> {
  const [root, env] = [process.cwd(), process.env];
  const options = optionsFromEnvironment(env);
  const stated = existsSync(RECIPE) ? loaded(RECIPE) : undefined;
  const named = flags.planner ?? (stated?.planner ? undefined : (flags.agent ?? options.agent?.agent));
  const own = stated?.planner ?? ((stated?.lines.generator ?? stated?.lines.agent) ? stated?.generator : undefined);
  const config = named ? overrideAgent(own ?? agentSchema(root).parse({}), { agent: named }) : own;
  if (!config || config.provider === 'replay') throw usageError('Planning needs an agent, as in --agent claude.');
  await new StandaloneAgent({ root, generator: config, inputs: [] }, options, env).validate();

  if (!stated && !flags.existing && isEmptyFolder(root)) {
    await startProject(root, env);
    console.log('The folder was empty, so it is now a git project with the web starter.');
  }
  if (!stated) await writeRecipe();
  const recipe = stated ?? loaded(RECIPE);
  if (!recipe.smoke)
    throw usageError(
      `A contract is graded in a browser, and ${RECIPE} has no server.\nName a smoke file in "validators.playwright".`,
    );
  return { recipe, config, options, env, signal: cancelOnSignals() };
}

function loaded(specPath: string): Spec {
  const { spec, problems } = loadSpec(specPath);
  if (!spec || problems.length > 0) throw badSpec(problems);
  return spec;
}
