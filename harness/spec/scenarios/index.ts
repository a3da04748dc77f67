// Scenarios that people have already written are a contract as they are.
import { digestOf } from '../../system/cache.js';
import { slug } from '../../system/text.js';
import type { Problem } from '../parse/problems.js';
import { readText } from '../parse/read-text.js';
import { contractSchema, type ContractFile } from '../schemas/contract.js';
import { gherkinScenarios } from './gherkin.js';
import { markdownScenarios } from './markdown.js';
import type { Scenario } from './scenario.js';

const MAX_WORDS_IN_ID = 6;
const LOOKED_FOR = `These are read: Gherkin's "Scenario:" in a .feature file; and in Markdown, OpenSpec's "#### Scenario: NAME", or a list under spec-kit's "Acceptance Scenarios" or Kiro's "Acceptance Criteria".`;

export function isScenarioFile(file: string): boolean {
  return /\.(feature|md|markdown)$/i.test(file);
}

export function loadScenarios(files: string[], problems: Problem[]): ContractFile {
  const assertions = new Map<string, object>();
  for (const file of files) {
    for (const scenario of scenariosIn(file, problems)) {
      const { key, title, journey, steps, line } = scenario;
      const statement = steps.length === 1 && steps[0] === title ? title : `${title}: ${steps.join('; ')}`;
      // Two scenarios may share a name.
      const id = assertions.has(idOf(scenario)) ? idOf({ title, key: key + statement }) : idOf(scenario);
      assertions.set(id, { id, journey, statement, source: { file, line } });
    }
  }
  return contractSchema({}).parse({ assertions: [...assertions.values()] });
}

function scenariosIn(file: string, problems: Problem[]): Scenario[] {
  const known = problems.length;
  // Text that was pasted from a page or saved on a Mac must give the same scenarios, with the same ids.
  const text = (readText(file, problems) ?? '').normalize().replaceAll('\u00a0', ' ');
  const scenarios = /\.feature$/i.test(file)
    ? gherkinScenarios(file, text, problems)
    : markdownScenarios(file, text, problems);
  if (scenarios.length === 0 && problems.length === known)
    problems.push({ file, line: 1, message: 'The file has no scenario.', remedy: LOOKED_FOR });
  for (const { title, line } of scenarios.filter(({ steps }) => steps.length === 0))
    problems.push({ file, line, message: `The scenario "${title}" has no step.`, remedy: 'Add one, or remove it.' });
  return scenarios;
}

function idOf({ title, key }: Pick<Scenario, 'title' | 'key'>): string {
  const words = title.toLowerCase().split(/\s+/).slice(0, MAX_WORDS_IN_ID);
  return `${slug(words.join(' ').slice(0, 48))}-${digestOf(key.toLowerCase()).slice(0, 4)}`;
}
