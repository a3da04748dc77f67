import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Source } from '../../model/check.js';
import { isInside } from '../../system/scratch.js';
import { slug } from '../../system/text.js';
import { loadFile } from '../load.js';
import { nearest } from '../parse/fields.js';
import { problemAt, type Problem } from '../parse/problems.js';
import { GIT_URL } from '../schemas/seed.js';
import { skillsIndexSchema } from '../schemas/skills-index.js';
import { sourceOfKey, type Spec } from '../spec.js';

const INDEX_FILE = 'skills-index.json';
/** The plugins about building a product, as opposed to those about tools and hackathons. */
const PRODUCT_PLUGINS = ['native-services-js', 'system-contracts', 'cross-chain', 'dev-intelligence'];
const LOCAL_PATH = /^(\/|\.\.?[/\\])/;

export interface Skill {
  /** Its folder in the workspace. */
  name: string;
  description?: string;
  /** Its SKILL.md: absolute, or within `remote`. */
  file: string;
  remote?: { repo: string; ref: string };
  /** Selects every skill of these plugins of `remote`, in the folder `file`. */
  plugins?: string[];
  source: Source;
}

export interface SkillsRepo {
  repo?: string;
  ref?: string;
}

/** Finds each skill of a spec: by its path, in the project's own index, or in ours. */
export function resolveSkills(spec: Spec, override: SkillsRepo, problems: Problem[]): Skill[] {
  const source = sourceOfKey(spec, 'skills');
  if (spec.allSkills) {
    const { defaults } = indexed(spec.root, override, problems);
    const remote = remoteOf({}, spec.root, override, defaults);
    const description = 'a list of skills, of which to read those that bear on the brief';
    return [{ name: 'contents', description, file: 'plugins', plugins: PRODUCT_PLUGINS, remote, source }];
  }
  const wanted = [...new Set(spec.skills.map((name) => name.trim()))];
  const earlierProblems = problems.length;
  const known = wanted.every((name) => LOCAL_PATH.test(name))
    ? new Map<string, Skill>()
    : indexed(spec.root, override, problems).known;
  // An index that could not be read would make its skills look unknown.
  if (problems.length > earlierProblems) return [];
  const skills = new Map<string, Skill>();
  const refuse = (at: Source, message: string, remedy: string): number => problems.push(problemAt(at, message, remedy));
  for (const name of wanted) {
    const skill = LOCAL_PATH.test(name) ? localSkill(spec.root, name, source) : known.get(name.toLowerCase());
    if (!skill) {
      const meant = nearest(name, [...known.keys()]);
      const remedy = `${meant ? `Did you mean "${meant}"? ` : ''}A path starts with "./". The known skills are ${[...known.keys()].join(', ')}.`;
      refuse(source, `Unknown skill "${name}".`, remedy);
    } else if (!skill.remote && !existsSync(skill.file)) {
      refuse(skill.source, `The skill ${skill.file} does not exist.`, 'Give the path of its SKILL.md.');
    } else if (skill.remote && !isInside('/repo', path.resolve('/repo', skill.file))) {
      refuse(skill.source, `The path of "${name}" leaves its repository.`, "Give it from the repository's root.");
    } else if (skills.has(skill.name)) {
      refuse(source, `Two skills have the name "${skill.name}".`, 'Remove one, or rename its folder.');
    } else skills.set(skill.name, skill);
  }
  return [...skills.values()];
}

function localSkill(root: string, given: string, source: Source): Skill {
  const target = path.resolve(root, given.replaceAll('\\', '/'));
  const file = existsSync(target) && statSync(target).isDirectory() ? path.join(target, 'SKILL.md') : target;
  return { name: slug(path.basename(path.dirname(file))), file, source };
}

/** The project's index adds to ours, and wins where both have a name. */
function indexed(
  root: string,
  override: SkillsRepo,
  problems: Problem[],
): { known: Map<string, Skill>; defaults: SkillsRepo } {
  const files = [createRequire(import.meta.url).resolve('#skills-index'), path.join(root, INDEX_FILE)];
  const known = new Map<string, Skill>();
  let defaults: SkillsRepo = {};
  for (const file of new Set(files.filter(existsSync))) {
    const index = loadFile(file, 'json', skillsIndexSchema, problems);
    defaults = { ...defaults, ...index?.defaults };
    for (const entry of index?.skills ?? []) {
      const location = LOCAL_PATH.test(entry.path)
        ? localSkill(path.dirname(file), entry.path, entry.source)
        : { file: entry.path, remote: remoteOf(entry, root, override, defaults) };
      const { name, description, source } = entry;
      known.set(name.toLowerCase(), { ...location, name: slug(name), description, source });
    }
  }
  return { known, defaults };
}

function remoteOf(entry: SkillsRepo, root: string, override: SkillsRepo, defaults: SkillsRepo): Required<SkillsRepo> {
  const repo = entry.repo ?? override.repo ?? defaults.repo ?? '';
  const ref = entry.ref ?? (entry.repo ? undefined : override.ref) ?? defaults.ref ?? 'HEAD';
  return { repo: GIT_URL.test(repo) ? repo : path.resolve(root, repo), ref };
}
