import type { AssertionResult } from '../../model/results.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { ChainResult } from './report.js';
import type { LedgerExpectation } from './schemas/ledger.js';
import type { Redactor } from '../../system/redactor.js';
import { firstLines, oneLine } from '../../system/text.js';
import { statusOf, whyIneffective, type SignerAction } from './activity.js';
import type { Chain } from './chain.js';
import { accountAt } from './contract-calls.js';
import { unmet } from './expectations.js';
import type { Mirror } from './mirror.js';
import { explorerLink } from './network.js';
import { describeRevert } from './solidity.js';

type Timed = Pick<AssertionResult, 'startedAt' | 'endedAt'>;

/** Asks the mirror what the signer did while an assertion was judged or replayed. */
export async function prove(
  chain: Chain,
  assertion: Assertion,
  timed: Timed,
): Promise<{ result: ChainResult; actions: SignerAction[] }> {
  const actions = await chain.activity(timed);
  const missing = unmet(await withAccountIds(assertion.ledger, chain.mirror), actions, chain.signer.accountId);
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

/** A recipient may be stated by its EVM address, and transfers are listed by id. */
async function withAccountIds(expectation: LedgerExpectation = {}, mirror: Mirror): Promise<LedgerExpectation> {
  const resolve = async <Movement extends { to?: string }>(movement?: Movement): Promise<Movement | undefined> =>
    movement?.to ? { ...movement, to: await accountAt(mirror, movement.to) } : movement;
  return {
    ...expectation,
    hbarTransfer: await resolve(expectation.hbarTransfer),
    tokenTransfer: await resolve(expectation.tokenTransfer),
  };
}

export function describeActions(actions: SignerAction[], redactor: Redactor): string {
  if (actions.length === 0) {
    return (
      'The mirror node lists no transaction of the test signer in that time. It would not list one that the node or ' +
      "the relay refused, or a wallet's that failed before the EVM ran: the app gets those as errors."
    );
  }
  const lines = actions.map((action) => {
    const { transaction_id: id, name, entity_id: entity } = action.transaction;
    const revert = action.contractResult?.error_message;
    const said = revert ? describeRevert(revert) : (action.message ?? whyIneffective(action));
    return `- ${id}: ${name}${entity ? ` on ${entity}` : ''}, ${statusOf(action)}${said ? `: ${oneLine(redactor.redact(said), 200)}` : ''}`;
  });
  return `The test signer's transactions in that time:\n${firstLines(lines, 20)}`;
}
