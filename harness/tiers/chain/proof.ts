import type { AssertionResult, ChainResult } from '../../model/results.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Redactor } from '../../system/redactor.js';
import { firstLines, oneLine } from '../../system/text.js';
import { statusOf, type Act } from './activity.js';
import type { Chain } from './chain.js';
import { unmet } from './expectations.js';
import { explorerLink } from './network.js';

type Timed = Pick<AssertionResult, 'startedAt' | 'endedAt'>;

/** Asks the mirror what the signer did while an assertion was judged or replayed. */
export async function prove(
  chain: Chain,
  assertion: Assertion,
  timed: Timed,
): Promise<{ result: ChainResult; acts: Act[] }> {
  const acts = await chain.activity(timed);
  const missing = unmet(assertion.ledger, acts, chain.signer.accountId);
  const transactions = acts.map((act) => ({
    id: act.transaction.transaction_id,
    type: act.transaction.name,
    status: statusOf(act),
    consensusTimestamp: act.transaction.consensus_timestamp,
    explorerUrl: explorerLink(chain.network, 'transaction', act.transaction.consensus_timestamp),
  }));
  const { startedAt, endedAt } = timed;
  return {
    acts,
    result: { id: assertion.id, passed: missing.length === 0, startedAt, endedAt, missing, transactions },
  };
}

export function describeActs(acts: Act[], redactor: Redactor): string {
  if (acts.length === 0) return 'No transaction of the test signer reached consensus in that time.';
  const lines = acts.map((act) => {
    const { transaction_id: id, name, entity_id: entity } = act.transaction;
    const said = act.contractResult?.error_message ?? act.message;
    return `- ${id}: ${name}${entity ? ` on ${entity}` : ''}, ${statusOf(act)}${said ? `: ${oneLine(redactor.redact(said), 200)}` : ''}`;
  });
  return `The test signer's transactions in that time:\n${firstLines(lines, 20)}`;
}
