import type { Assertion } from '../../spec/schemas/contract.js';
import type { Spec } from '../../spec/spec.js';
import { fillTemplate } from '../../spec/templates.js';
import { clip, indent, oneLine } from '../../system/text.js';

const PRINTED_VERDICT = `## If you do not have those tools

Only then, check the app with what you have, and end with one JSON object whose keys are \`passed\` (a boolean), \`summary\`
and \`issues\`. Each issue has \`id\`, \`contractAssertion\` (the assertion's id), \`severity\`, \`route\`, \`message\` and \`evidence\`.`;

export function acceptsPrintedVerdict({ validator, semantic }: Spec): boolean {
  return validator?.provider === 'command' && !semantic.requireEvidence;
}

/** `notes` has what is already known about an assertion, by its id. */
export function judgePrompt(spec: Spec, url: string, assertions: Assertion[], notes: Map<string, string>): string {
  return fillTemplate<'judge'>(spec.prompts.judge, {
    name: oneLine(spec.name, 200),
    url,
    assertions: assertions.map((assertion) => describe(assertion, notes.get(assertion.id))).join('\n\n'),
    rules: indent(JSON.stringify(spec.contract?.evaluationRules ?? {}, null, 2)),
    fallback: acceptsPrintedVerdict(spec) ? PRINTED_VERDICT : '',
  });
}

function describe({ id, route, statement, howToVerify, walletRequired }: Assertion, note: string | undefined): string {
  return [
    `### ${oneLine(id, 200)}`,
    `Route: ${route}`,
    `Statement: ${statement}`,
    howToVerify && `How to verify: ${howToVerify}`,
    walletRequired &&
      'It involves a wallet. If no test signer is described here, check only what a visitor without one sees.',
    note && `Known so far:\n\n${indent(clip(note, 1500))}`,
  ]
    .filter(Boolean)
    .join('\n');
}
