import type { Assertion } from '../../../spec/schemas/contract.js';
import { getsWallet, signedAssertions } from '../../../spec/signer.js';
import type { Spec } from '../../../spec/spec.js';
import { fillRecipeTemplate } from '../../../spec/resources/recipe-templates.js';
import { fillTemplate } from '../../../spec/resources/templates.js';
import { clip, indent, oneLine } from '../../../system/text.js';
import type { Chain } from '../../chain/chain.js';
import { describeExpectation } from '../../chain/expectations.js';
import type { TierContext } from '../../tier.js';

const PRINTED_VERDICT = `## If you do not have those tools

Only then, check the app with what you have, and end with one JSON object whose keys are \`passed\` (a boolean), \`summary\`
and \`issues\`. Each issue has \`id\`, \`contractAssertion\` (the assertion's id), \`severity\`, \`route\`, \`message\` and \`evidence\`.`;

/** Only our own browser has the signer, and only our tools tell when each assertion was checked. */
export function acceptsPrintedVerdict(spec: Spec): boolean {
  return (
    spec.validator?.provider === 'command' && !spec.semantic.requireEvidence && signedAssertions(spec).length === 0
  );
}

/** `notes` has what is already known about an assertion, by its id. */
export function judgePrompt(
  { spec, chain }: TierContext,
  url: string,
  assertions: Assertion[],
  notes: Map<string, string>,
): string {
  const signerFor = (assertion: Assertion): string | undefined =>
    chain && getsWallet(spec, assertion) ? describeSigner(chain, assertion) : undefined;
  const prompt = fillTemplate<'judge'>(spec.prompts.judge, {
    name: oneLine(spec.name, 200),
    url,
    assertions: assertions
      .map((assertion) => describe(assertion, notes.get(assertion.id), signerFor(assertion)))
      .join('\n\n'),
    rules: indent(JSON.stringify(spec.contract?.evaluationRules ?? {}, null, 2)),
    fallback: acceptsPrintedVerdict(spec) ? PRINTED_VERDICT : '',
  });
  return `${recipePart(spec, chain, url)}${prompt.trimEnd()}\n\n${describeTesting(spec)}\n`;
}

/** A recipe's template is written for other tools and a printed verdict, so ours still follows it. */
function recipePart({ recipePrompts }: Spec, chain: Chain | undefined, url: string): string {
  if (!recipePrompts?.validator) return '';
  const part = fillRecipeTemplate(recipePrompts.validator, {
    serverUrl: url,
    eval: 'See "The assertions" below.',
    outputSchema: 'See below for how to give a verdict.',
    walletRule: '- Each assertion below says whether you have a wallet for it.',
    browserKey: chain?.settings.expose.browserLocalStorageKey ?? '',
    hasSigner: chain !== undefined,
    signerAccountId: chain?.signer.accountId ?? '',
    signerEvmAddress: chain?.signer.record.evmAddress ?? '',
    signerPrivateKey: chain ? '(not shown: the browser holds it already, so do not set it)' : '',
    signerNetwork: chain?.network.name ?? '',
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

/** What the judge is told of the signer: all but its key. */
function describeSigner({ signer, network, settings }: Chain, assertion: Assertion): string {
  const wallet = `Test signer: the browser already holds a funded burner wallet (account ${signer.accountId}, address ${signer.record.evmAddress}, network ${network.name}) in localStorage under "${settings.expose.browserLocalStorageKey}". If the app asks which wallet to connect, choose that one.`;
  if (!assertion.executableWithTestSigner || settings.sendsNothing.includes(assertion.id)) return wallet;
  return `${wallet}
Carry the transaction out, and let the app finish before your verdict: a mirror node lags by up to 15 s, so use browser_wait_for. mirror_get reads the ledger. The harness will look there itself for ${describeExpectation(assertion.ledger)}, made after your last start_assertion.`;
}
