import { uncoveredSentences } from '../../spec/quotes.js';
import { hasJudge } from '../../spec/resources/recordings.js';
import type { ListedSpec } from '../../spec/spec.js';
import { count } from '../../system/text.js';
import { findingsOf, type ReviewFinding } from './finding.js';
import { journeysOf, similarity, type Journey } from './journeys.js';

const { warning, note, untried } = findingsOf('oracle');
const CROSS_CUTTING = /^(cross.?cutting|general|all|\*)$/i;

/** Whether each journey of the brief has an assertion, and each assertion a journey. They are matched by name. */
export function reviewCoverage(spec: ListedSpec): ReviewFinding[] {
  if (spec.contract?.assertions.some(({ quote }) => quote)) return reviewQuotes(spec);
  const journeys = spec.prd.flatMap(journeysOf);
  if (journeys.length === 0) {
    const remedy = 'List them under a heading "Journeys", and give each assertion its "journey".';
    return [untried('journeys', 'The PRD lists no journeys, so none was matched with an assertion.', remedy)];
  }
  const closest = (name: string): Journey[] => {
    const best = Math.max(...journeys.map(({ title }) => similarity(title, name)));
    return journeys.filter(({ title }) => best > 0 && similarity(title, name) === best);
  };
  const assertions = (spec.contract?.assertions ?? []).map((assertion) => ({
    ...assertion,
    matches: closest(assertion.journey || assertion.statement),
  }));
  const tested = Object.values(spec.userTests)
    .flat()
    .flatMap(({ title }) => closest(title));

  const findings = journeys.flatMap((journey) => {
    const { title, ...source } = journey;
    const own = assertions.filter(({ matches }) => matches.includes(journey));
    if (tested.includes(journey)) return [];
    if (own.length === 0) {
      const remedy = `Add an assertion with "journey": ${JSON.stringify(title)}, or a test with that title.`;
      return warning('journey-unchecked', `No assertion or test is named for the journey "${title}".`, remedy, source);
    }
    if (!hasJudge(spec) || own.some(({ severity }) => spec.semantic.failOn.includes(severity))) return [];
    const message = `The journey "${title}" has only advisory assertions, so it may be broken in a run that passes.`;
    return warning('journey-advisory', message, 'Raise the severity of one.', source);
  });
  for (const { id, journey, matches, source } of assertions) {
    if (matches.length > 0 || CROSS_CUTTING.test(journey ?? '')) continue;
    const message = `${id} belongs to no journey of the PRD${journey ? ` (it says "${journey}")` : ''}.`;
    const remedy = 'Ask for it in the PRD, or set its "journey" to one that is there, or to "Cross-cutting".';
    findings.push(warning('assertion-unasked', message, remedy, source));
  }
  if (findings.length > 0) return findings;
  return [note('journeys', `An assertion or a test is named for each journey (${count(journeys.length, 'journey')}).`)];
}

function reviewQuotes(spec: ListedSpec): ReviewFinding[] {
  const findings = uncoveredSentences(spec).map(({ text, ...source }) =>
    warning('sentence-unchecked', `No assertion quotes this: ${text}`, 'Add one, if a browser can check it.', source),
  );
  return findings.length > 0 ? findings : [note('sentences', 'An assertion quotes each sentence of the brief.')];
}
