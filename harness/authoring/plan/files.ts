// A plan as ordinary files: the project's recipe, with a brief, a contract and more routes.
import path from 'node:path';
import { isMap, isNode, parseDocument, type Document } from 'yaml';
import { RECIPE_FOLDER } from '../../model/workspace-layout.js';
import { readText } from '../../spec/parse/read-text.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import type { Spec } from '../../spec/spec.js';
import type { BriefPlan, PlannedUsers } from './schema.js';

export interface Brief {
  /** Names the plan's files. */
  name: string;
  text: string;
  /** Absent for a task, whose text the plan then stores. */
  file?: string;
  digest: string;
}

export interface Agents {
  planner: AgentConfig;
  generator?: AgentConfig;
}

/** From the project's root. */
export function placesOf(name: string): Record<'spec' | 'folder' | 'contract', string> {
  const folder = `${RECIPE_FOLDER}/plans/${name}`;
  return { spec: `${RECIPE_FOLDER}/${name}.yaml`, folder, contract: `${folder}/contract.json` };
}

export function planFiles(recipe: Spec, brief: Brief, plan: BriefPlan, agents: Agents): Map<string, string> {
  const places = placesOf(brief.name);
  const prd = brief.file ? path.relative(recipe.root, brief.file) : `${places.folder}/brief.md`;
  const smokeFile = `${places.folder}/smoke.yaml`;

  const spec = withUsers(recipe, plan);
  for (const key of ['name', 'eval']) spec.delete(key);
  spec.commentBefore = ' Written by `harness plan`. Edit it freely.';
  const [firstKey] = isMap(spec.contents) ? spec.contents.items.map(({ key }) => key) : [];
  if (isNode(firstKey) && firstKey.commentBefore?.includes('harness init')) firstKey.commentBefore = undefined;
  spec.set('prd', prd);
  spec.set('contract', places.contract);
  spec.setIn(['validators', 'playwright'], smokeFile);
  if (agents.generator) spec.set('generator', keysOf(agents.generator));
  if (!recipe.validator || recipe.validator.enabled === false) spec.set('validator', keysOf(agents.planner));
  spec.set('planner', keysOf(agents.planner));

  const smoke = documentOf(recipe.smoke!.source.file);
  const known = recipe.smoke!.routes;
  const routes = plan.routes.filter((route) => !known.some((each) => each.path === route.path && each.as === route.as));
  if (known.length === 0) smoke.set('routes', smoke.createNode([]));
  for (const { path: address, as } of routes)
    smoke.addIn(['routes'], { name: as ? `${address} as ${as}` : address, path: address, as });

  const contract = { prd, briefDigest: brief.digest, assertions: plan.assertions };
  return new Map([
    [places.spec, spec.toString()],
    [places.contract, `${JSON.stringify(contract, null, 2)}\n`],
    [smokeFile, smoke.toString()],
    ...(brief.file ? [] : [[prd, `${brief.text.trim()}\n`] as const]),
  ]);
}

/** The recipe's file, with the users that it lacks. Its comments stay. */
export function withUsers(recipe: Spec, { users }: PlannedUsers): Document {
  const document = documentOf(recipe.file);
  for (const [name, user] of Object.entries(users))
    if (!recipe.users?.[name]) document.setIn(['users', name], document.createNode(user));
  return document;
}

function documentOf(file: string): Document {
  return parseDocument(readText(file, []) ?? '', { merge: true });
}

/** Less those that only say what is usual. */
function keysOf({ isolate, sandbox, env, ...rest }: AgentConfig): object {
  return {
    ...rest,
    ...(isolate && { isolate }),
    ...(sandbox && { sandbox }),
    ...(Object.keys(env).length > 0 && { env }),
  };
}
