import { createRequire } from 'node:module';
import type { Problem } from '../parse/problems.js';
import { readText } from '../parse/read-text.js';

const SHARED = ['name', 'brief', 'rules', 'checks', 'attempt', 'maxAttempts'] as const;
const PLACEHOLDERS = {
  generate: SHARED,
  repair: [...SHARED, 'failures', 'scope', 'progress'],
  continue: [...SHARED, 'changes', 'failures'],
  judge: ['name', 'url', 'assertions', 'rules', 'fallback'],
} as const;
const REQUIRED = { generate: 'brief', repair: 'failures', continue: 'changes', judge: 'assertions' } as const;
const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;

export type TemplateName = keyof typeof PLACEHOLDERS;
export type TemplateValues<Name extends TemplateName> = Record<(typeof PLACEHOLDERS)[Name][number], string>;

/** Reads a prompt's template: the user's own if the spec names one, otherwise ours. */
export function readTemplate(name: TemplateName, override: string | undefined, problems: Problem[]): string {
  const file = override ?? createRequire(import.meta.url).resolve(`#prompts/${name}.md`);
  const template = readText(file, problems);
  if (template === undefined) return '';
  const known: readonly string[] = PLACEHOLDERS[name];
  const used = [...template.matchAll(PLACEHOLDER)];
  for (const match of used.filter(([, key]) => !known.includes(key!))) {
    const line = template.slice(0, match.index).split('\n').length;
    const remedy = `Use one of: ${known.join(', ')}.`;
    problems.push({ file, line, message: `Unknown placeholder ${match[0]}.`, remedy });
  }
  if (!used.some(([, key]) => key === REQUIRED[name])) {
    const remedy = 'Add it: the agent cannot work without it.';
    problems.push({ file, line: 1, message: `The template lacks {{${REQUIRED[name]}}}.`, remedy });
  }
  return template;
}

/** A prompt that no spec replaces. */
export function fillOwnPrompt(name: 'plan' | 'journeys' | 'guard', values: Record<string, string>): string {
  const template = readText(createRequire(import.meta.url).resolve(`#prompts/${name}.md`), [])!;
  return template.replace(PLACEHOLDER, (_, key: string) => values[key]!);
}

export function fillTemplate<Name extends TemplateName>(template: string, values: TemplateValues<Name>): string {
  return template.replace(PLACEHOLDER, (_, key: keyof TemplateValues<Name>) => values[key]);
}
