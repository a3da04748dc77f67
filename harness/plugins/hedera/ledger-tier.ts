import { checkId, hiddenFields, notRun, type Check, type Outcome } from '../../model/check.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { PluginTier } from '../plugin.js';
import { checkedPart, type ChainResult } from './report.js';
import { chainIn } from './set-up.js';
import { chainOf, signedAssertions } from './settings.js';
import type { TierResult } from '../../tiers/tier.js';
import { describeExpectation } from './expectations.js';
import { describeActions, prove } from './proof.js';

function chainId({ id }: Assertion): string {
  return checkId('chain', id);
}

/** Checks on the ledger each assertion that the test signer executes, whatever the judge's verdict. */
export const chainTier: PluginTier = {
  name: 'chain',
  title: 'Tier 3.5: chain',
  after: 'semantic',
  plan: (spec): Check[] =>
    signedAssertions(spec).map((assertion) => ({
      id: chainId(assertion),
      tier: 'chain',
      description: `While ${assertion.id} is checked, the test signer puts on the ledger ${describeExpectation(assertion.ledger)}.`,
      source: assertion.source,
      needs: [checkId('semantic', assertion.id)],
      provesIncrement: chainOf(spec)?.network === 'simulated' ? undefined : assertion.increment,
      ...hiddenFields(assertion),
    })),

  blockedBy: () => undefined,

  async run(context, { graded = [] }): Promise<TierResult> {
    const { spec, chosen, redactor, onStep } = context;
    const chain = chainIn(context);
    const [outcomes, results]: [Outcome[], ChainResult[]] = [[], []];
    for (const assertion of signedAssertions(spec).filter((each) => chosen.has(chainId(each)))) {
      const id = chainId(assertion);
      const timed = graded.find((result) => result.id === assertion.id);
      if (!chain || !timed) {
        outcomes.push(notRun(id, `${assertion.id} was neither judged nor replayed`));
        continue;
      }
      onStep(`ledger ${assertion.id}`);
      const startedAt = performance.now();
      const { result, actions } = await prove(chain, assertion, timed);
      if (actions.length === 0) await chain.requireNode();
      results.push(result);
      const durationMs = performance.now() - startedAt;
      if (result.passed) {
        outcomes.push({ id, status: 'pass', durationMs });
        continue;
      }
      const mayNeedNone = !assertion.ledger && actions.length === 0;
      const details = [
        `${assertion.id}: ${assertion.statement}`,
        describeActions(actions, redactor),
        mayNeedNone &&
          `If ${assertion.id} calls for no transaction, add none: say that you are blocked, as the spec must list it in "chainValidation.sendsNothing".`,
        timed.passed && 'The page showed success. It may do so only once a real transaction has its receipt.',
      ];
      outcomes.push({
        id,
        status: spec.semantic.failOn.includes(assertion.severity) ? 'fail' : 'advisory',
        durationMs,
        message: `While ${assertion.id} was checked, the test signer did not put on the ledger ${result.missing.join(', or ')}.`,
        details: details.filter(Boolean).join('\n'),
      });
    }
    return { outcomes, part: results.length > 0 ? checkedPart(results) : undefined };
  },
};
