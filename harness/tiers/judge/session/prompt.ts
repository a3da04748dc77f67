import type { Assertion } from '../../../spec/schemas/contract.js';
import type { Spec } from '../../../spec/spec.js';
import { fillRecipeTemplate } from '../../../spec/resources/recipe-templates.js';
import { fillTemplate } from '../../../spec/resources/templates.js';
import { clip, indent, oneLine } from '../../../system/text.js';
import { walletFor, type Wallet } from '../../provisions.js';
import type { TierContext } from '../../tier.js';

const PRINTED_VERDICT = `## If you do not have those tools

Only then, check the app with what you have, and end with one JSON object whose keys are \`passed\` (a boolean), \`summary\`
and \`issues\`. Each issue has \`id\`, \`contractAssertion\` (the assertion's id), \`severity\`, \`route\`, \`message\` and \`evidence\`.`;

/** Only our own browser has the signer, and only our tools tell when each assertion was checked. */
export function acceptsPrintedVerdict({ spec, wallet }: TierContext): boolean {
  const signs = wallet && spec.contract?.assertions.some(({ executableWithTestSigner }) => executableWithTestSigner);
  return spec.validator?.provider === 'command' && !spec.semantic.requireEvidence && !signs;
}

/** `notes` has what is already known about an assertion, by its id. */
export function judgePrompt(
  context: TierContext,
  url: string,
  assertions: Assertion[],
  notes: Map<string, string>,
): string {
  const { spec, wallet } = context;
  const prompt = fillTemplate<'judge'>(spec.prompts.judge, {
    name: oneLine(spec.name, 200),
    url,
    assertions: assertions
      .map((assertion) =>
        describe(assertion, notes.get(assertion.id), walletFor(context, assertion)?.describe(assertion)),
      )
      .join('\n\n'),
    rules: indent(JSON.stringify(spec.contract?.evaluationRules ?? {}, null, 2)),
    fallback: acceptsPrintedVerdict(context) ? PRINTED_VERDICT : '',
  });
  return `${recipePart(spec, wallet, url)}${prompt.trimEnd()}\n\n${describeTesting(spec)}\n`;
}

/** A recipe's template is written for other tools and a printed verdict, so ours still follows it. */
function recipePart({ recipePrompts }: Spec, wallet: Wallet | undefined, url: string): string {
  if (!recipePrompts?.validator) return '';
  const part = fillRecipeTemplate(recipePrompts.validator, {
    serverUrl: url,
    eval: 'See "The assertions" below.',
    outputSchema: 'See below for how to give a verdict.',
    walletRule: '- Each assertion below says whether you have a wallet for it.',
    hasSigner: wallet !== undefined,
    ...wallet?.templateValues,
  });
  return `${part}\nWhere the above differs from what follows on tools, keys or verdicts, do as follows.\n\n`;
}

/** After the template, so that a project's own template has it too. */
function describeTesting({ users = {}, services = {} }: Spec): string {
  const names = Object.keys(users).join(', ');
  const advice = [
    names && `\`switch_user\` logs you in as any of: ${names}. Fill in a login form only if the assertion is about it.`,
    Object.values(services).some(({ builtin }) => builtin) &&
      "The app's mail comes to `read_mailbox` and `verify_mail`.",
    'After saving something, use `browser_reload` or look as another user, and verify that it is still there.',
    'If no tool can check a part of an assertion, call `cannot_verify`. Never pass it on the other parts, or fail it for that.',
  ];
  return `## Testing as a person would\n\n${advice
    .filter(Boolean)
    .map((line) => `- ${line}`)
    .join('\n')}`;
}

function describe(
  { id, as, route, statement, howToVerify, walletRequired, visual }: Assertion,
  note: string | undefined,
  signer: string | undefined,
): string {
  return [
    `### ${oneLine(id, 200)}`,
    `Route: ${route}`,
    as && `You start logged in as: ${as}`,
    `Statement: ${statement}`,
    howToVerify && `How to verify: ${howToVerify}`,
    visual && 'It is about looks, so a screenshot alone may decide it.',
    signer ??
      (walletRequired && 'It involves a wallet, and you have none. Check only what a visitor without one sees.'),
    note && `Known so far:\n\n${indent(clip(note, 1500))}`,
  ]
    .filter(Boolean)
    .join('\n');
}
