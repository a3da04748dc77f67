import { PAGE_SNAPSHOT } from '../../browser/diagnostics.js';
import { failed, type Check, type Outcome } from '../../model/check.js';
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
  { tree, redactor }: TierContext,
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
      const { details, detailsForAgent, diagnostics } = outcome;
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
