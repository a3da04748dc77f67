import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { badSpec } from '../spec/problems.js';
import type { Skill } from '../spec/skills.js';
import { SKILL_CACHE_FOLDER } from '../spec/workspace-layout.js';
import { isInside, remove } from '../system/scratch.js';
import { slug } from '../system/text.js';
import { fetchTree, withoutCredentials, type ProcessHost } from './fetch-tree.js';

/** The folders that the Agent Skills format puts beside a SKILL.md. */
const COMPANIONS = ['references', 'scripts', 'assets'];

/** Copies each skill into `target`. A repository is fetched only if the project's cache lacks it. */
export async function gatherSkills(skills: Skill[], root: string, target: string, host: ProcessHost): Promise<void> {
  for (const skill of skills) {
    const file = skill.remote ? await fetchedFile(skill, skill.remote, root, host) : realpathSync(skill.file);
    cpSync(file, path.join(target, skill.name, 'SKILL.md'));
    for (const name of COMPANIONS) {
      const folder = path.join(path.dirname(file), name);
      // A link in a fetched repository could point at any file of the user's.
      const filter = (source: string): boolean => !lstatSync(source).isSymbolicLink();
      if (existsSync(folder)) cpSync(folder, path.join(target, skill.name, name), { recursive: true, filter });
    }
  }
}

async function fetchedFile(
  skill: Skill,
  { repo, ref }: NonNullable<Skill['remote']>,
  root: string,
  host: ProcessHost,
): Promise<string> {
  const address = withoutCredentials(repo);
  const key = createHash('sha256').update(`${address}\0${ref}`).digest('hex').slice(0, 12);
  const cache = path.join(root, SKILL_CACHE_FOLDER);
  const folder = path.join(cache, `${slug(path.basename(address, '.git'))}-${key}`);
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true });
    writeFileSync(path.join(cache, '.gitignore'), '*\n');
    const partial = mkdtempSync(path.join(cache, '.partial-'));
    try {
      if (!(await fetchTree(repo, ref, partial, host))) {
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
