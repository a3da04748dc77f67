import { getBytes } from 'ethers/utils';
import { entityNumber, NANOS_IN_SECOND } from '../units.js';
import type { ContractCall, Entry } from './state.js';
import type { Wire } from './wire.js';

// An entry in the shapes of the node's answers.
const account = (id: string | undefined): object => ({ accountNum: entityNumber(id ?? '0.0.0') });
const contract = (id: string | undefined): object | undefined => (id ? { contractNum: entityNumber(id) } : undefined);

export function receiptOf({ proto }: Wire, { receipt, result, call, entityId }: Entry): object {
  return { ...receipt, contractID: call && contract(entityId), status: proto.ResponseCodeEnum[result] };
}

export function functionResultOf(
  { output, gasUsed, logs = [], createdIds = [] }: Pick<ContractCall, 'output' | 'gasUsed'> & Partial<ContractCall>,
  status: string,
  contractId?: string,
): object {
  const failure = status === 'CONTRACT_REVERT_EXECUTED' ? output : status;
  return {
    contractID: contract(contractId),
    ...(status === 'SUCCESS' ? { contractCallResult: getBytes(output) } : { errorMessage: failure }),
    gasUsed: String(gasUsed),
    createdContractIDs: createdIds.map(contract),
    logInfo: logs.map((log) => ({
      contractID: contract(log.contractId),
      topic: log.topics.map((topic) => getBytes(topic)),
      data: getBytes(log.data),
    })),
  };
}

export function recordOf(wire: Wire, entry: Entry): object {
  const { id, at, memo, fee, movements, nfts = [], call, name, hash } = entry;
  const [payer, startSeconds, startNanos] = id.split('-');
  const amountsOf = (token: string | undefined): object[] =>
    movements
      .filter((movement) => movement.token === token)
      .map((movement) => ({ accountID: account(movement.account), amount: String(movement.amount) }));
  const moves = nfts.filter(({ from, owner }) => from !== owner);
  const tokens = new Set([...movements, ...moves].flatMap(({ token }) => token ?? []));
  return {
    receipt: receiptOf(wire, entry),
    transactionHash: hash,
    transactionID: {
      accountID: account(payer),
      transactionValidStart: { seconds: startSeconds, nanos: Number(startNanos) },
      nonce: entry.parent?.nonce,
    },
    consensusTimestamp: { seconds: String(at / NANOS_IN_SECOND), nanos: Number(at % NANOS_IN_SECOND) },
    memo,
    transactionFee: String(fee),
    transferList: { accountAmounts: amountsOf(undefined) },
    tokenTransferLists: [...tokens].map((token) => ({
      token: { tokenNum: entityNumber(token) },
      transfers: amountsOf(token),
      nftTransfers: moves
        .filter((move) => move.token === token)
        .map(({ from, owner, serial }) => ({
          senderAccountID: account(from),
          receiverAccountID: account(owner),
          serialNumber: String(serial),
        })),
    })),
    [name === 'CONTRACTCALL' ? 'contractCallResult' : 'contractCreateResult']:
      call && functionResultOf(call, entry.result, entry.entityId),
  };
}
