// A project's journeys: assertions that once held, kept with their recordings for every later check to replay.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Source } from '../../model/check.js';
import { JOURNEYS_FOLDER } from '../../model/workspace-layout.js';
import { digestOf } from '../../system/cache.js';
import { slug } from '../../system/text.js';
import { readDocument } from '../parse/document.js';
import { flag, list, numeric, section, text } from '../parse/fields.js';
import type { Problem } from '../parse/problems.js';
import { parseDocument } from '../parse/validate.js';
import { contractSchema, type Assertion } from '../schemas/contract.js';
import type { Spec } from '../spec.js';

const FORMAT_VERSION = 1;

const journeySchema = section({
  formatVersion: numeric(z.number().int().min(1).max(FORMAT_VERSION)),
  statement: text,
  howToVerify: text.optional(),
  route: text.optional(),
  as: text.optional(),
  /** What the spec had when it was recorded. */
  needs: section({ users: list(text), reset: flag.default(false) }).prefault({}),
});

export type WrittenJourney = Pick<z.output<typeof journeySchema>, 'statement' | 'howToVerify' | 'route' | 'as'>;

/** A planner's own id may be taken, in this project or on another branch of it. */
export function journeyId(name: string, { statement }: WrittenJourney): string {
  return `${slug(name.toLowerCase().slice(0, 40))}-${digestOf(statement).slice(0, 4)}`;
}

/** It belongs to no increment, and guards them all. */
export function journeyOf(id: string, written: WrittenJourney, source: Source): Assertion {
  const { statement, howToVerify, route, as } = written;
  const contract = contractSchema({}).parse({ assertions: [{ id, statement, howToVerify, route, as, source }] });
  return { ...contract.assertions[0]!, increment: 0, isJourney: true };
}

/** Its path in the project, and its text. */
export function journeyFile(
  { id, statement, howToVerify, route, as }: Assertion,
  spec: Spec,
): { file: string; text: string } {
  const needs = { users: Object.keys(spec.users ?? {}), reset: hasReset(spec) };
  const content = { formatVersion: FORMAT_VERSION, statement, howToVerify, route, as, needs };
  return { file: `${JOURNEYS_FOLDER}/${id}.json`, text: `${JSON.stringify(content, null, 2)}\n` };
}

/** `unfit` are the ids of those that need a server, a user or a reset that this spec lacks. */
export function loadJourneys(spec: Spec, problems: Problem[]): { journeys: Assertion[]; unfit: string[] } {
  const folder = path.join(spec.root, JOURNEYS_FOLDER);
  const isOwn = spec.seed?.from.kind === 'project' && existsSync(`${folder}/`);
  const loaded = { journeys: [] as Assertion[], unfit: [] as string[] };
  for (const name of (isOwn ? readdirSync(folder) : []).filter((each) => /\.json$/i.test(each)).toSorted()) {
    const [file, id] = [path.join(folder, name), path.parse(name).name];
    const data = readDocument(file, 'json', problems);
    const written = data && parseDocument(journeySchema, data, problems);
    if (!written) continue;
    const { users, reset } = written.needs;
    const fits = spec.smoke && users.every((user) => spec.users?.[user]) && (!reset || hasReset(spec));
    if (fits) loaded.journeys.push(journeyOf(id, written, { file, line: 1 }));
    else loaded.unfit.push(id);
  }
  return loaded;
}

function hasReset({ reset, semantic }: Spec): boolean {
  return (reset ?? semantic.reset) !== undefined;
}
