import fs from 'node:fs';
import path from 'node:path';
import { program } from '../../harness/cli/commands.js';
import { REPO } from './project.js';

export const SKILLS = ['skills/create-harness-spec', 'skills/review-harness-spec'];
export const AUTHORING_PAGES = [
  'docs/guides/specs.md',
  'docs/reference/migrating.md',
  ...SKILLS.map((skill) => `${skill}/SKILL.md`),
];

export function textOf(page: string) {
  return fs.readFileSync(path.join(REPO, page), 'utf8');
}

export function blocksOf(page: string, language: string) {
  return [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(([, block]) => block);
}

const ownFlags = (command) => ['--help', ...command.options.map(({ long }) => long)];
const flagsUnder = (command) => [...ownFlags(command), ...command.commands.flatMap(flagsUnder)];

export const ALL_FLAGS = flagsUnder(program);

/** The flags of the command that these words name, or undefined if they name none. */
export function flagsOf([word, ...rest]: string[], parent = program): string[] | undefined {
  const command = parent.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
  if (!command) return word?.startsWith('--') ? ownFlags(parent) : undefined;
  return [...ownFlags(command), ...(flagsOf(rest, command) ?? [])];
}
