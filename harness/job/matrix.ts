import path from 'node:path';
import type { Problem } from '../spec/parse/problems.js';
import { resolveSkills } from '../spec/resources/skills.js';
import { MAX_TRIALS } from '../spec/schemas/matrix.js';
import type { SpecFile } from '../spec/schemas/spec.js';
import { sourceOfKey, type Spec } from '../spec/spec.js';
import { cellsOf, countTrials, trialsOf, type Trial } from '../spec/trials.js';
import { runAt } from '../store/find-run.js';
import { fixedPort } from '../spec/server-address.js';
import { overrideAgent } from './agent-override.js';
import type { Job, JobOptions, Matrix } from './job.js';
import { refusedForRun } from './unsupported.js';

/** Returns undefined for a spec that is one plain run. */
export function matrixOf(spec: Spec, options: JobOptions, problems: Problem[]): Matrix | undefined {
  const keys = { matrix: spec.matrix, trials: options.trials ?? spec.trials };
  const count = countTrials(keys);
  if (count === 0) return undefined;
  const refuse = (key: keyof SpecFile, message: string, remedy: string): undefined =>
    void problems.push({ ...sourceOfKey(spec, key), message, remedy });
  if (count > MAX_TRIALS) return refuse('matrix', `That makes ${count} trials.`, `Ask for at most ${MAX_TRIALS}.`);
  const { agent, command, model } = options.agent ?? {};
  if (Object.keys(spec.matrix.agents).length > 0 && (agent ?? command))
    refuse(
      'matrix',
      'The matrix names its agents, so no flag or variable can.',
      'Leave out --agent and HARNESS_AGENT.',
    );
  if (cellsOf(keys).length > 1 && model)
    refuse('matrix', 'HARNESS_MODEL would give every cell of the matrix one model.', 'Unset it.');
  if (spec.humanGate) refuse('humanGate', 'A trial cannot wait for approval.', 'Remove "humanGate", or the trials.');
  if (options.record) refuse('trials', '--record saves one run, not several trials.', 'Record a spec without them.');

  const cells = cellsOf(keys).map(({ name, ...cell }) => {
    const base = cell.agent ? overrideAgent(cell.agent, options.agent) : spec.generator;
    const generator = { ...base, model: cell.model ?? base.model };
    if (cell.model && generator.provider === 'replay')
      refuse('matrix', `"${name}" gives a model to a replay, which has none.`, 'Remove "models", or that agent.');
    problems.push(...refusedForRun({ ...spec, generator }));
    const asked = cell.skills ? { ...spec, skills: cell.skills, allSkills: false } : spec;
    return { name, generator, skills: resolveSkills(asked, options.skillsRepo ?? {}, problems) };
  });
  if (new Set(cells.map(({ name }) => name.toLowerCase())).size < cells.length)
    refuse('matrix', 'Two cells of the matrix would have one name.', 'Make their names differ in a letter or digit.');
  const hasFixedPort = spec.smoke !== undefined && fixedPort(spec.smoke.server) !== undefined;
  return { cells, trials: trialsOf(keys), parallel: hasFixedPort ? 1 : spec.parallelTrials };
}

/** All but the agent and its skills is the same for every trial, the judge included. */
export function jobOfTrial({ matrix, ...job }: Job, trial: Trial): Job {
  const { generator, skills } = matrix!.cells.find(({ name }) => name === trial.cell)!;
  return { ...job, spec: { ...job.spec, generator }, skills, trial, fresh: true };
}

/** The one trial whose own directory the job continues, if it names one. */
export function continuedTrial(job: Job): Job | undefined {
  const directory = job.continue && runAt(job.continue);
  const trial = directory ? job.matrix?.trials.find(({ name }) => name === path.basename(directory)) : undefined;
  return trial && { ...jobOfTrial(job, trial), directory };
}
