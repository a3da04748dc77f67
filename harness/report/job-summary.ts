import { evidenceOf, failed } from '../model/check.js';
import { describeUsage } from '../model/usage.js';
import { duration } from '../system/text.js';
import { codeBlock, literal } from './markdown.js';
import type { MatrixSummary } from './matrix-summary.js';
import { figuresOf } from './matrix-text.js';
import { HEADLINES, reasonOf } from './reason.js';
import type { Report } from './report.js';

/** GitHub drops a summary of more than 1 MiB. */
const MAX_FAILURES = 20;

function table(rows: Record<string, string>[]): string {
  const headings = Object.keys(rows[0] ?? {});
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const body = rows.map((row) => line(Object.values(row).map(literal)));
  return rows.length > 0 ? [line(headings), line(headings.map(() => '---')), ...body].join('\n') : '';
}

const joined = (blocks: (string | undefined)[]): string => `${blocks.filter(Boolean).join('\n\n')}\n\n`;

/** A run in GitHub's Markdown. */
export function jobSummaryOf(report: Report): string {
  const { specName, ending, checks, history, warnings } = report;
  const failures = checks.filter(failed);
  const attempts = history.map(({ attempt, provider, model, modelUsed, failing, usage }) => ({
    Attempt: String(attempt),
    Agent: [provider, modelUsed ?? model].filter(Boolean).join(' '),
    Failing: failing ? String(failing.length) : 'not checked',
    Usage: describeUsage(usage),
  }));
  return joined([
    `## ${HEADLINES[ending.kind]}: ${literal(specName)}`,
    `${reasonOf(report)} It took ${duration(report.durationMs)}.`,
    report.proof ? `Proof: ${literal(report.proof.summary)}` : '',
    ending.message && codeBlock(ending.message, 4000),
    ...failures.slice(0, MAX_FAILURES).map((each) => `### ${literal(each.id)}\n\n${codeBlock(evidenceOf(each), 2000)}`),
    failures.length > MAX_FAILURES ? `${failures.length - MAX_FAILURES} more failed.` : '',
    table(attempts),
    warnings
      .slice(0, MAX_FAILURES)
      .map((warning) => `- Warning: ${literal(warning)}`)
      .join('\n'),
  ]);
}

export function jobSummaryOfMatrix({ specName, cells, warnings }: MatrixSummary): string {
  return joined([`## Trials: ${literal(specName)}`, table(cells.map(figuresOf)), ...warnings.map(literal)]);
}
