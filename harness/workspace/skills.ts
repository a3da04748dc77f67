import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { frontmatterOf } from '../spec/parse/frontmatter.js';
import { badSpec } from '../spec/parse/problems.js';
import type { Skill } from '../spec/resources/skills.js';
import { SKILL_CACHE_FOLDER, SKILLS_FOLDER } from '../model/workspace-layout.js';
import { Abort } from '../system/abort.js';
import { isInside, remove } from '../system/scratch.js';
import { oneLine, slug } from '../system/text.js';
import { fetchTree, withoutCredentials, type ProcessHost } from './fetch-tree.js';
import { sha256 } from '../system/sha256.js';

/** The folders that the Agent Skills format puts beside a SKILL.md. */
const COMPANIONS = ['references', 'scripts', 'assets'];
const WITHOUT_SKILLS = 'To run with no skills, put `skills: []` in the spec.';

/** Copies each skill into `target`. A repository is fetched only if the project's cache lacks it. */
export async function gatherSkills(skills: Skill[], root: string, target: string, host: ProcessHost): Promise<void> {
  for (const skill of skills) {
    const file = skill.remote ? await fetchedFile(skill, skill.remote, root, host) : realpathSync(skill.file);
    if (skill.plugins) copyPlugins(skill, file, target);
    else copySkill(file, path.join(target, skill.name));
  }
}

function copySkill(file: string, target: string): void {
  cpSync(file, path.join(target, 'SKILL.md'));
  for (const name of COMPANIONS) {
    const folder = path.join(path.dirname(file), name);
    // A link in a fetched repository could point at any file of the user's.
    const filter = (source: string): boolean => !lstatSync(source).isSymbolicLink();
    if (existsSync(folder)) cpSync(folder, path.join(target, name), { recursive: true, filter });
  }
}

/** The prompt names one skill, which lists the others. */
function copyPlugins({ name, plugins = [], source }: Skill, folder: string, target: string): void {
  const files = plugins
    .map((plugin) => path.join(folder, plugin, 'skills'))
    .flatMap((skills) => (existsSync(skills) ? readdirSync(skills) : []).map((each) => `${skills}/${each}/SKILL.md`))
    .filter((file) => existsSync(file) && realpathSync(file) === file);
  if (files.length === 0) {
    const message = `The skills repository has no skill in the plugins ${plugins.join(', ')}.`;
    throw badSpec([
      { ...source, message, remedy: `Check HARNESS_SKILLS_REPO and HARNESS_SKILLS_REF. ${WITHOUT_SKILLS}` },
    ]);
  }
  const lines = files.map((file) => {
    const skill = slug(path.basename(path.dirname(file)));
    copySkill(file, path.join(target, skill));
    const { description } = frontmatterOf(readFileSync(file, 'utf8')).fields ?? {};
    return `- ${SKILLS_FOLDER}/${skill}/SKILL.md: ${oneLine(String(description ?? ''), 400)}\n`;
  });
  mkdirSync(path.join(target, name), { recursive: true });
  writeFileSync(path.join(target, name, 'SKILL.md'), `# Skills\n\n${lines.join('')}`);
}

async function fetchedFile(
  skill: Skill,
  { repo, ref }: NonNullable<Skill['remote']>,
  root: string,
  host: ProcessHost,
): Promise<string> {
  const address = withoutCredentials(repo);
  const key = sha256(`${address}\0${ref}`).slice(0, 12);
  const cache = path.join(root, SKILL_CACHE_FOLDER);
  const folder = path.join(cache, `${slug(path.basename(address, '.git'))}-${key}`);
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true });
    writeFileSync(path.join(cache, '.gitignore'), '*\n');
    const partial = mkdtempSync(path.join(cache, '.partial-'));
    try {
      const fetched = await fetchTree(repo, ref, partial, host).catch((error: unknown) => {
        throw skill.plugins && error instanceof Abort
          ? new Abort(error.code, `${error.message}\n${WITHOUT_SKILLS}`)
          : error;
      });
      if (!fetched) {
        throw badSpec([
          {
            ...skill.source,
            message: `${address} has no branch, tag or commit "${ref}".`,
            remedy: 'Correct the skill\'s "ref".',
          },
        ]);
      }
      if (!existsSync(folder)) renameSync(partial, folder);
    } finally {
      await remove(partial);
    }
  }
  const file = path.join(folder, skill.file);
  if (existsSync(file) && isInside(realpathSync(folder), realpathSync(file))) return realpathSync(file);
  const remedy = `Correct the skill's "path", or delete ${folder} to fetch it again.`;
  throw badSpec([{ ...skill.source, message: `${address} has no file ${skill.file} at "${ref}".`, remedy }]);
}
