import { readdirSync } from 'node:fs';
import path from 'node:path';
import { RECIPE_FOLDER } from '../../model/workspace-layout.js';
import { unlessMissing } from '../../system/errors.js';
import type { Problem } from '../parse/problems.js';
import { readText } from '../parse/read-text.js';
import type { TemplateName } from './templates.js';

/** hedera-harness's templates, each with the key of `prompts` that overrides it. */
const ROLES = {
  generator: 'generate',
  'generator-continue': 'continue',
  'repair-preamble': 'repair',
  'repair-eval': 'repair',
  'repair-runtime': 'repair',
  'repair-broad': 'repair',
  validator: 'judge',
} as const satisfies Record<string, TemplateName>;

const FOR_BUILDER = [
  'attempt',
  'cycle',
  'prd',
  'prdPath',
  'evalPath',
  'hasEval',
  'hardConstraints',
  'metadata',
  'hasMetadata',
  'requiredFiles',
  'hasRequiredFiles',
  'skillsRoot',
  'skillSummaries',
  'hasSkills',
  'hasSlices',
  'sliceNumber',
  'sliceCount',
  'completedSlices',
  'hasCompletedSlices',
  'findingsList',
  'evalTargets',
  'hasEvalFindings',
  'hasEvalChecklist',
] as const;
const FOR_JUDGE = [
  'serverUrl',
  'eval',
  'outputSchema',
  'walletRule',
  'browserKey',
  'hasSigner',
  'signerAccountId',
  'signerEvmAddress',
  'signerPrivateKey',
  'signerNetwork',
] as const;

/** What version 2 called the templates and placeholders that version 3 renamed. */
const RENAMED = new Map([
  ['repair-semantic', 'repair-eval'],
  ['contract', 'eval'],
  ['contractPath', 'evalPath'],
  ['hasContract', 'hasEval'],
  ['semanticTargets', 'evalTargets'],
  ['hasSemantic', 'hasEvalFindings'],
  ['hasSemanticContract', 'hasEvalChecklist'],
]);

/** `{{name}}`, the start of a section for when it is set (`#`) or not (`^`), or a section's end (`/`). */
const TAG = /\{\{([#^/]?)(\w+)\}\}/g;
const LINE_OF_ONE_TAG = /^[ \t]*(\{\{[#^/]\w+\}\})[ \t]*\n/gm;

export type RecipeTemplateName = keyof typeof ROLES;
export type RecipeTemplates = Partial<Record<RecipeTemplateName, string>>;
export type BuilderValues = Record<(typeof FOR_BUILDER)[number], string | boolean>;
export type JudgeValues = Partial<Record<(typeof FOR_JUDGE)[number], string | boolean>>;

/** The templates in `.harness/prompts/`, but for those whose place the spec's own `prompts` take. */
export function readRecipeTemplates(
  root: string,
  overrides: Partial<Record<TemplateName, string>>,
  problems: Problem[],
  warnings: Problem[],
): { files: string[]; templates?: RecipeTemplates } {
  const folder = path.join(root, RECIPE_FOLDER, 'prompts');
  const files: string[] = [];
  const templates: RecipeTemplates = {};
  for (const entry of unlessMissing(() => readdirSync(folder).toSorted()) ?? []) {
    const stem = /^(.*)\.md$/.exec(entry.toLowerCase())?.[1] ?? '';
    const name = (RENAMED.get(stem) ?? stem) as RecipeTemplateName;
    if (!Object.hasOwn(ROLES, name) || overrides[ROLES[name]] || name in templates) continue;
    const file = path.join(folder, entry);
    files.push(file);
    templates[name] = readText(file, problems) ?? '';
    checkTags(file, templates[name], name === 'validator' ? FOR_JUDGE : FOR_BUILDER, problems, warnings);
  }
  return { files, templates: files.length > 0 ? templates : undefined };
}

function checkTags(
  file: string,
  template: string,
  known: readonly string[],
  problems: Problem[],
  warnings: Problem[],
): void {
  const open: RegExpExecArray[] = [];
  const at = ({ index }: RegExpExecArray): { file: string; line: number } => ({
    file,
    line: template.slice(0, index).split('\n').length,
  });
  for (const tag of template.matchAll(TAG)) {
    const [text, kind, name = ''] = tag;
    if (kind === '/') {
      if (open.at(-1)?.[2] === name) open.pop();
      else
        problems.push({ ...at(tag), message: `${text} ends no section.`, remedy: 'Correct its name, or remove it.' });
      continue;
    }
    if (kind) open.push(tag);
    if (!known.includes(RENAMED.get(name) ?? name))
      warnings.push({ ...at(tag), message: `${text} is never set.`, remedy: `These are: ${known.join(', ')}.` });
  }
  for (const tag of open)
    problems.push({ ...at(tag), message: `The section ${tag[0]} has no end.`, remedy: `Add {{/${tag[2]}}}.` });
}

/** In one pass, so that a value which holds a tag stays as it is. A flag or an unknown name prints nothing. */
export function fillRecipeTemplate(template: string, values: BuilderValues | JudgeValues): string {
  const byName = new Map<string, string | boolean | undefined>(Object.entries(values));
  const sections: boolean[] = [];
  const pieces = new RegExp(`${TAG.source}|[^{]+|\\{`, 'g');
  const filled = template.replace(LINE_OF_ONE_TAG, '$1').replace(pieces, (text, kind?: string, name?: string) => {
    const value = name === undefined ? text : (byName.get(RENAMED.get(name) ?? name) ?? '');
    const isSet = typeof value === 'string' ? value.trim() !== '' : value;
    if (kind === '/') sections.pop();
    else if (kind) sections.push(isSet === (kind === '#'));
    return !kind && typeof value === 'string' && sections.every(Boolean) ? value : '';
  });
  return `${filled.replace(/\n{3,}/g, '\n\n').trim()}\n`;
}
