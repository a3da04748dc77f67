import { createRequire } from 'node:module';
import type * as Gherkin from '@cucumber/gherkin';
import type * as Messages from '@cucumber/messages';
import type { Problem } from '../parse/problems.js';
import type { Scenario } from './scenario.js';

/** A background is part of each scenario, and each row of examples is a scenario. */
export function gherkinScenarios(file: string, text: string, problems: Problem[]): Scenario[] {
  // Loaded here, since few specs have such a file.
  const load = createRequire(import.meta.url);
  const { generateMessages } = load('@cucumber/gherkin') as typeof Gherkin;
  const { IdGenerator, SourceMediaType } = load('@cucumber/messages') as typeof Messages;
  const options = { includeGherkinDocument: true, includePickles: true, newId: IdGenerator.incrementing() };
  const envelopes = generateMessages(text, file, SourceMediaType.TEXT_X_CUCUMBER_GHERKIN_PLAIN, options);
  for (const { message, source } of envelopes.flatMap(({ parseError }) => parseError ?? [])) {
    const remedy = 'Start the line with a Gherkin keyword, such as Scenario: or Given.';
    problems.push({ file, line: source.location?.line || 1, message: `Invalid Gherkin: ${message}`, remedy });
  }

  const feature = envelopes.find(({ gherkinDocument }) => gherkinDocument)?.gherkinDocument?.feature;
  const parts = (feature?.children ?? []).flatMap((child) => child.rule?.children ?? [child]);
  const written = parts.flatMap(({ background, scenario }) => (background ?? scenario)?.steps ?? []);
  const rows = parts.flatMap(({ scenario }) => scenario?.examples ?? []).flatMap(({ tableBody }) => tableBody);
  const keywords = new Map(written.map(({ id, keyword }) => [id, keyword]));
  const pickles = envelopes.flatMap(({ pickle }) => pickle ?? []);
  for (const { id, name, location } of parts.flatMap(({ scenario }) => scenario ?? []))
    if (!pickles.some(({ astNodeIds }) => astNodeIds.includes(id))) {
      const message = `The scenario "${name}" has no row of examples.`;
      problems.push({ file, line: location.line, message, remedy: 'Add one, or remove it.' });
    }
  return pickles.map(({ name, steps, astNodeIds, location }) => {
    const example = rows.find(({ id }) => astNodeIds.includes(id))?.cells.map(({ value }) => value);
    const title = example ? `${name} (${example.join(', ')})` : name;
    return {
      key: `${feature?.name} ${title}`,
      title,
      journey: feature?.name,
      steps: steps.map((step) => `${keywords.get(step.astNodeIds[0]!)}${step.text}${dataOf(step)}`),
      line: location?.line ?? 1,
    };
  });
}

function dataOf({ argument }: Messages.PickleStep): string {
  const table = argument?.dataTable?.rows.map(({ cells }) => `| ${cells.map(({ value }) => value).join(' | ')} |`);
  return argument ? `\n${argument.docString?.content ?? table?.join('\n')}` : '';
}
