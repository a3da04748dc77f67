import { PAGE_SNAPSHOT } from '../../browser/diagnostics.js';
import { failed, SERVER_OUTPUT, type Check, type Diagnostics, type Outcome } from '../../model/check.js';
import { clip, firstLines, plain } from '../../system/text.js';
import type { DevServer } from '../routes/dev-server.js';
import type { TierContext } from '../tier.js';
import { Stacks } from './stacks.js';

const MAX_LINE_LENGTH = 400;
const MAX_SNAPSHOT_LINES = 60;
const MAX_DIAGNOSTIC_BYTES = 4000;

/** Gives each failure its part of the server's output, and makes its stacks and diagnostics fit to read. */
export function explain(
  outcomes: Outcome[],
  checks: Check[],
  { tree, redactor, spec }: TierContext,
  server?: DevServer,
): Promise<Outcome[]> {
  const stacks = new Stacks(tree.folder, server?.url);
  const tidy = async ([title, text]: [string, string]): Promise<[string, string]> => {
    const lines = (await stacks.readable(redactor.redact(plain(text)).trimEnd()))
      .split('\n')
      .map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
    return [
      title,
      clip(firstLines(lines, title === PAGE_SNAPSHOT ? MAX_SNAPSHOT_LINES : Infinity), MAX_DIAGNOSTIC_BYTES),
    ];
  };
  return Promise.all(
    (server?.withOutput(outcomes, checks) ?? outcomes).map(async ({ period: _period, ...outcome }) => {
      if (!failed(outcome)) return outcome;
      const { details, detailsForAgent } = outcome;
      const diagnostics = outcome.diagnostics && withoutIgnored(outcome.diagnostics, spec.smoke?.ignoreErrors ?? []);
      const page = diagnostics?.[PAGE_SNAPSHOT] ?? '';
      const showsSecret = redactor.redact(page) !== page || undefined;
      return {
        ...outcome,
        attachments: outcome.attachments?.map((each) => (each.name === 'screenshot' ? { ...each, showsSecret } : each)),
        details: details && (await stacks.readable(details)),
        detailsForAgent: detailsForAgent && (await stacks.readable(detailsForAgent)),
        diagnostics: diagnostics && Object.fromEntries(await Promise.all(Object.entries(diagnostics).map(tidy))),
      };
    }),
  );
}

/** An error that the spec ignores is no evidence when the server prints it either, and must make no two failures one. */
export function withoutIgnored(diagnostics: Diagnostics, ignoreErrors: string[]): Diagnostics {
  const { [SERVER_OUTPUT]: printed = '', ...others } = diagnostics;
  const patterns = ignoreErrors.map((pattern) => new RegExp(pattern, 'm'));
  const entries = plain(printed).split(/\n(?!\s+at )/);
  const kept = entries.filter((entry) => !patterns.some((pattern) => pattern.test(entry))).join('\n');
  return kept.trim() ? { [SERVER_OUTPUT]: kept, ...others } : others;
}
