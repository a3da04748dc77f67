import type { Assertion } from '../../../spec/schemas/contract.js';
import type { Spec } from '../../../spec/spec.js';
import { fillRecipeTemplate } from '../../../spec/resources/recipe-templates.js';
import { fillTemplate } from '../../../spec/resources/templates.js';
import { clip, indent, oneLine } from '../../../system/text.js';
import { walletFor, type Wallet } from '../../provisions.js';
import type { TierContext } from '../../tier.js';
import { describeSteps, stepTools } from '../tools/step-list.js';
import { Notebook } from './notebook.js';

const MAX_BRIEF_BYTES = 24_000;
const MAX_NOTES_BYTES = 8000;

const PRINTED_VERDICT = `## If you do not have those tools

Only then, check the app with what you have, and end with one JSON object whose keys are \`passed\` (a boolean), \`summary\`
and \`issues\`. Each issue has \`id\`, \`contractAssertion\` (the assertion's id), \`severity\`, \`route\`, \`message\` and \`evidence\`.`;

const STEP_FORM = `\`start_assertion\` and \`run_steps\` take a list of steps, each as { "do": NAME, ...arguments }.

- A \`target\` is a locator such as getByRole('button', { name: 'Send' }), a CSS selector, or a ref of the last snapshot (e12).
- \`equals\` is the whole text. \`matches\` and its like are regular expressions, without slashes.
- In any text, {{unique}} is a value that is new on each run, and {{name}} is what \`keep_value\` has kept under that name.`;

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
  notebook = new Notebook(),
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
  const quoted = (texts: string[], maxBytes: number): string => indent(clip(texts.join('\n\n'), maxBytes));
  // After the template, so that a project's own template has them too.
  const sections = {
    'The steps': `${STEP_FORM}\n\n${describeSteps(stepTools(context))}`,
    'Testing as a person would': describeTesting(spec),
    'The brief that the app was built from': quoted(
      spec.prd.map(({ text }) => text.trim()),
      MAX_BRIEF_BYTES,
    ),
    'How earlier judges found the app laid out': quoted(notebook.layout, MAX_NOTES_BYTES),
    'Findings that are reported already': quoted(
      notebook.findings.map(({ summary }) => summary),
      MAX_NOTES_BYTES,
    ),
  };
  const added = Object.entries(sections).map(([title, text]) => text && `\n## ${title}\n\n${text}\n`);
  return `${recipePart(spec, wallet, url)}${prompt.trimEnd()}\n${added.join('')}`;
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

function describeTesting({ users = {}, services = {} }: Spec): string {
  const names = Object.keys(users).join(', ');
  const advice = [
    names && `\`switch_user\` logs you in as any of: ${names}. Fill in a login form only if the assertion is about it.`,
    Object.values(services).some(({ builtin }) => builtin) &&
      "The app's mail comes to `read_mailbox` and `verify_mail`.",
    'Where an assertion says that something is saved, use `browser_reload` or look as another user, and verify that it is still there.',
    'If no tool can check a part of an assertion, call `cannot_verify`. Never pass it on the other parts, or fail it for that.',
  ];
  return advice
    .filter(Boolean)
    .map((line) => `- ${line}`)
    .join('\n');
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
    note && `Known so far:\n\n${indent(clip(note, 3000))}`,
  ]
    .filter(Boolean)
    .join('\n');
}
