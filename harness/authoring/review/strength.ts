import { hasJudge } from '../../spec/resources/recordings.js';
import { sourceOfKey, type ListedSpec } from '../../spec/spec.js';
import { findingsOf, type ReviewFinding } from './finding.js';
import { loneRefusals } from './refusals.js';

const { fault, warning } = findingsOf('oracle');
const CANNOT_FAIL = /(\|\||;)\s*(true|:|exit 0)\s*$|^\s*(true|:|exit 0|echo\b[^&|;`$]*)\s*$/;

/** Checks that are too weak to catch much, found without running them. */
export function reviewStrength(spec: ListedSpec): ReviewFinding[] {
  return [severityBudget, thinSmoke, loneRefusals, commandsThatCannotFail].flatMap((find) => find(spec));
}

function severityBudget(spec: ListedSpec): ReviewFinding[] {
  const { contract, semantic } = spec;
  if (!contract || contract.assertions.length === 0) return [];
  const severities = contract.assertions.map(({ severity }) => severity);
  const critical = severities.filter((severity) => severity === 'critical').length;
  const [inContract, inSpec] = [{ file: contract.file, line: 1 }, sourceOfKey(spec, 'semantic')];
  const rule = 'severity';
  if (hasJudge(spec) && !severities.some((severity) => semantic.failOn.includes(severity))) {
    const message = 'No assertion has a severity in "semantic.failOn", so Tier 3 cannot fail.';
    return [fault(rule, message, 'Raise a severity, or add to "failOn".', inSpec)];
  }
  if (critical === 0)
    return [warning(rule, 'No assertion is critical.', 'Mark the one without which the app is useless.', inContract)];
  if (!semantic.failOn.includes('critical'))
    return [warning(rule, 'A critical assertion may fail in a run that passes.', 'Add it to "failOn".', inSpec)];
  if (severities.length < 4 || critical <= severities.length / 2) return [];
  const message = `${critical} of ${severities.length} assertions are critical, so severity says little.`;
  return [warning(rule, message, 'Keep it for at most half. An assertion with no "severity" is critical.', inContract)];
}

function thinSmoke(spec: ListedSpec): ReviewFinding[] {
  const { smoke } = spec;
  if (!smoke) return [];
  const thin = (message: string, remedy: string, source = smoke.source): ReviewFinding =>
    warning('thin-smoke', message, remedy, source);
  const usesApp = spec.tests.playwright.length > 0 || hasJudge(spec) || (smoke.requests && smoke.routes.length === 0);
  const expected = smoke.routes.map(({ assertions }) => JSON.stringify(assertions));
  const unused =
    smoke.routes.length > 0
      ? 'Pages are loaded, but nothing clicks or types.'
      : 'The server is started, but no page is loaded.';
  return [
    !usesApp && thin(unused, 'Add a file to "tests.playwright", or a "validator" for the contract.'),
    ...smoke.routes.map(({ path, assertions: { visibleText, selectors }, source, status, redirectsTo }, index) => {
      if (redirectsTo || (status ?? 200) >= 300) return false;
      const remedy = 'Give it a "visibleText" that only this page has.';
      const isGeneric = selectors.every((selector) => /^(html|body|div|main|\*|#root|#app)$/.test(selector));
      if (visibleText.length === 0 && isGeneric)
        return thin(`Any page that renders passes for ${path}.`, remedy, source);
      const twin = smoke.routes.find(
        (other, at) => at < index && expected[at] === expected[index] && other.path !== path,
      );
      return twin !== undefined && thin(`${path} expects just what ${twin.path} does.`, remedy, source);
    }),
    smoke.defaults.minBodyTextLength === 0 && thin('A blank page counts as rendered.', 'Raise "minBodyTextLength".'),
    !smoke.defaults.failOnConsoleError && thin('Console errors fail nothing.', 'Remove "failOnConsoleError".'),
  ].filter((finding) => finding !== false);
}

function commandsThatCannotFail({ commands }: ListedSpec): ReviewFinding[] {
  return commands
    .filter(({ command }) => CANNOT_FAIL.test(command))
    .map(({ name, command, source }) => {
      const message = `The command "${name}" (\`${command}\`) cannot fail.`;
      return warning('idle-command', message, 'Let its exit code through.', source);
    });
}
