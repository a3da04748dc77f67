import fs from 'node:fs';
import path from 'node:path';
import { REPO } from './project.js';

export const SKILLS = ['skills/create-harness-spec', 'skills/review-harness-spec'];
export const AUTHORING_PAGES = [
  'docs/authoring.md',
  'docs/migrating.md',
  ...SKILLS.map((skill) => `${skill}/SKILL.md`),
];

export function textOf(page: string) {
  return fs.readFileSync(path.join(REPO, page), 'utf8');
}

export function blocksOf(page: string, language: string) {
  return [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(([, block]) => block);
}
