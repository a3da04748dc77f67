import path from 'node:path';
import { uncoveredSentences } from '../../spec/quotes.js';
import type { Spec } from '../../spec/spec.js';
import { indent, plain } from '../../system/text.js';

/** A plan, for the person who must agree to it. */
export function describePlan(spec: Spec): string {
  const assertions = spec.contract?.assertions ?? [];
  const linesOf = (isAssumed: boolean): string[] =>
    assertions
      .filter(({ assumption = false }) => assumption === isAssumed)
      .map(({ id, statement }) => `${id}: ${statement}`);
  const contract = path.relative('.', spec.contract?.file ?? '');
  const sections = {
    'From the brief': linesOf(false),
    [`Assumed. The builder must meet these too, so strike those that you do not want from ${contract}`]: linesOf(true),
    'No assertion covers': uncoveredSentences(spec).map(({ text }) => text),
    'Also run': [...spec.commands, spec.smoke?.server, spec.reset].flatMap((each) => each?.command ?? []),
    Users: Object.keys(spec.users ?? {}),
  };
  const filled = Object.entries(sections).filter(([, lines]) => lines.length > 0);
  return plain(filled.map(([title, lines]) => `${title}:\n${indent(lines.join('\n'), 2)}`).join('\n\n'));
}
