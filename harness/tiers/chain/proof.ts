import type { AssertionResult, ChainResult } from '../../model/results.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Redactor } from '../../system/redactor.js';
import { firstLines, oneLine } from '../../system/text.js';
import { statusOf, type SignerAction } from './activity.js';
import type { Chain } from './chain.js';
import { unmet } from './expectations.js';
import { explorerLink } from './network.js';

type Timed = Pick<AssertionResult, 'startedAt' | 'endedAt'>;

/** Asks the mirror what the signer did while an assertion was judged or replayed. */
export async function prove(
  chain: Chain,
  assertion: Assertion,
  timed: Timed,
): Promise<{ result: ChainResult; actions: SignerAction[] }> {
  const actions = await chain.activity(timed);
  const missing = unmet(assertion.ledger, actions, chain.signer.accountId);
  const transactions = actions.map((action) => ({
    id: action.transaction.transaction_id,
    type: action.transaction.name,
    status: statusOf(action),
    consensusTimestamp: action.transaction.consensus_timestamp,
    explorerUrl: explorerLink(chain.network, 'transaction', action.transaction.consensus_timestamp),
  }));
  const { startedAt, endedAt } = timed;
  return {
    actions,
    result: { id: assertion.id, passed: missing.length === 0, startedAt, endedAt, missing, transactions },
  };
}

export function describeActions(actions: SignerAction[], redactor: Redactor): string {
  if (actions.length === 0) return 'No transaction of the test signer reached consensus in that time.';
  const lines = actions.map((action) => {
    const { transaction_id: id, name, entity_id: entity } = action.transaction;
    const said = action.contractResult?.error_message ?? action.message;
    return `- ${id}: ${name}${entity ? ` on ${entity}` : ''}, ${statusOf(action)}${said ? `: ${oneLine(redactor.redact(said), 200)}` : ''}`;
  });
  return `The test signer's transactions in that time:\n${firstLines(lines, 20)}`;
}
