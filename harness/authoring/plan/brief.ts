import { existsSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Usage } from '../../model/usage.js';
import { loadSpec } from '../../spec/load.js';
import { readText } from '../../spec/parse/read-text.js';
import { fillOwnPrompt } from '../../spec/resources/templates.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import { newRunFolder } from '../../job/run-directory.js';
import { usageError } from '../../system/abort.js';
import { indent } from '../../system/text.js';
import { writeNew } from '../init/template.js';
import { placesOf, planFiles, type Brief } from './files.js';
import { ask, describeRecipe, type Planner } from './planner.js';
import { briefPlanSchema, MAX_ASSERTIONS, type BriefPlan } from './schema.js';

export interface Planned {
  usage: Usage;
  /** Where the plan for an earlier text of the brief now is. */
  earlier?: string;
}

/** Whether there is a plan for the brief as it now reads. A spec that no planner wrote is never replaced. */
export function isPlanned(root: string, { name, digest }: Brief): boolean {
  const { spec, contract } = placesOf(name);
  if (!existsSync(path.join(root, spec))) return false;
  const text = readText(path.join(root, contract), []);
  if (text?.includes('briefDigest')) return text.includes(digest);
  throw usageError(`${spec} exists, and no planner wrote it.\nRename the brief, which names the plan.`);
}

export async function planBrief(planner: Planner, brief: Brief, generator: AgentConfig | undefined): Promise<Planned> {
  const { recipe, config } = planner;
  const filesOf = (plan: BriefPlan, name: string): Map<string, string> =>
    planFiles(recipe, { ...brief, name }, plan, { planner: config, generator });
  const previous = readText(path.join(recipe.root, placesOf(brief.name).contract), []);
  const known = [
    describeRecipe(recipe),
    previous &&
      `The contract for an earlier text of the brief follows. A person may have edited it, so keep what still fits, word for word.\n\n${indent(previous)}`,
  ];
  const values = { brief: indent(brief.text), known: known.filter(Boolean).join('\n\n'), most: String(MAX_ASSERTIONS) };
  const draft = `.draft-${process.pid}`;
  const { plan, usage } = await ask(planner, {
    prompt: fillOwnPrompt('plan', values),
    brief: brief.text,
    schema: briefPlanSchema,
    mistakesIn: (planned) => mistakesOfDraft(recipe.root, draft, filesOf(planned, draft)),
  });
  const earlier = moveAside(planner, brief.name);
  writeNew(recipe.root, filesOf(plan, brief.name));
  return { usage, earlier };
}

/** The files are loaded as any others are, under another name. */
export function mistakesOfDraft(root: string, name: string, files: Map<string, string>): string[] {
  const { spec, folder } = placesOf(name);
  try {
    writeNew(root, files);
    const { problems, judgeProblems } = loadSpec(path.join(root, spec));
    return [...problems, ...judgeProblems].map(({ message, remedy }) => `${message} ${remedy}`);
  } finally {
    for (const place of [spec, folder]) rmSync(path.join(root, place), { recursive: true, force: true });
  }
}

/** A person may have edited it. */
function moveAside({ recipe }: Planner, name: string): string | undefined {
  const { spec, folder } = placesOf(name);
  const present = [spec, folder].map((place) => path.join(recipe.root, place)).filter(existsSync);
  if (present.length === 0) return undefined;
  const aside = newRunFolder({ ...recipe, runs: path.join(recipe.runs, 'plans') }, name);
  for (const place of present) renameSync(place, path.join(aside, path.basename(place)));
  return aside;
}
