import { SigningKey } from 'ethers/crypto';
import { toBeHex, toQuantity, zeroPadValue } from 'ethers/utils';
import { z } from 'zod';
import { messageOf } from '../../../../system/abort.js';
import { NANOS_IN_SECOND, WEIBARS_IN_TINYBAR } from '../../units.js';
import { blockOf, blockWithHash, callsIn, type Block, type CallEntry } from '../blocks.js';
import { CHAIN_ID } from '../evm/constants.js';
import type { CallResult } from '../evm/machine.js';
import { systemCodeAt } from '../evm/system-contracts.js';
import type { Ledger } from '../ledger.js';
import { notSimulated } from '../state.js';
import { CODES, failureOf, refuseIf, RpcError } from './errors.js';
import { rpcBlock, rpcLogs, rpcReceipt, rpcTransaction, WEIBAR_GAS_PRICE, type RpcLog } from './formats.js';
import {
  address,
  blockName,
  call,
  data,
  hash,
  logFilter,
  quantity,
  type BlockName,
  type LogFilter,
} from './parameters.js';
import { precheck } from './precheck.js';

const MAX_LOG_BLOCKS = 1000;
const MAX_LOG_NANOS = 604_800n * NANOS_IN_SECOND;

export type Method = (parameters: unknown[]) => unknown;

function method<Items extends [z.ZodType, ...z.ZodType[]]>(
  items: Items,
  answer: (...values: z.output<z.ZodTuple<Items, null>>) => unknown,
): Method {
  return (parameters) => {
    const parsed = z.tuple(items).safeParse(items.map((_, index) => parameters[index]));
    if (!parsed.success)
      throw new RpcError(CODES.invalidParameter, `Invalid parameter ${parsed.error.issues[0]?.path.join('.')}`);
    return answer(...parsed.data);
  };
}

function succeeded(result: CallResult): CallResult {
  if (result.status !== 'SUCCESS') throw failureOf(result);
  return result;
}

/** The EVM throws at a call that it will not start, and adds a dump of its state to the reason. */
function refuseCall(error: unknown): never {
  throw new RpcError(CODES.refused, messageOf(error).split(' (vm hf=')[0]!);
}

function checkRange(first: Block, last: Block, emitters: string[]): void {
  const isTooLong = last.to - first.from > MAX_LOG_NANOS;
  refuseIf(isTooLong, CODES.rangeTooLong, 'fromBlock and toBlock exceed the maximum allowed duration of 7 days');
  refuseIf(first.number > last.number, CODES.invalidRange, 'Invalid block range');
  const isTooWide = emitters.length !== 1 && last.number - first.number > MAX_LOG_BLOCKS;
  refuseIf(isTooWide, CODES.refused, `Exceeded maximum block range: ${MAX_LOG_BLOCKS}`);
}

export function relayMethods(ledger: Ledger): Record<string, Method> {
  const { state } = ledger;
  const filters = new Map<bigint, { filter: LogFilter; seen: number }>();
  let lastFilter = 0n;

  const findBlock = (name: BlockName): Block | undefined => {
    const latest = ledger.latestBlock;
    const block = typeof name === 'string' ? blockWithHash(state, name) : blockOf(state, name ?? latest.number);
    return block && block.number <= latest.number ? block : undefined;
  };
  const requireBlock = (name: BlockName): Block => {
    const block = findBlock(name);
    if (!block) throw new RpcError(CODES.notFound, `There is no block ${name}`);
    return block;
  };
  /** The EVM keeps no history, so an earlier block will do only if no call came after it. */
  const requirePresent = (name: BlockName): void => {
    if (name === undefined || name === null) return;
    const since = { from: requireBlock(name).to + 1n, to: ledger.latestBlock.to };
    if (callsIn(state, since).length > 0) notSimulated('The state of an earlier block');
  };
  const withCall = (format: typeof rpcReceipt): Method =>
    method([hash], (wanted) => {
      const isWanted = (entry: CallEntry): boolean => entry.call.transaction.hash === wanted;
      const entry = callsIn(state, { from: 0n, to: ledger.latestBlock.to }).find(isWanted);
      return entry ? format(state, entry) : null;
    });
  const getBlock = method([blockName, z.boolean().nullish()], (name, isFull) => {
    const block = findBlock(name);
    return block ? rpcBlock(state, block, Boolean(isFull)) : null;
  });
  const logsOf = ({ fromBlock, toBlock, blockHash, address: emitters, topics }: LogFilter): RpcLog[] => {
    const [first, last] = [findBlock(blockHash ?? fromBlock), findBlock(blockHash ?? toBlock)];
    const endsEarlier = !blockHash && typeof toBlock === 'number' && toBlock !== ledger.latestBlock.number;
    refuseIf(endsEarlier && (fromBlock ?? null) === null, CODES.noFromBlock, 'There is a toBlock, and no fromBlock');
    if (!first || !last) return [];
    checkRange(first, last, emitters);
    const allows = (wanted: string[], found = ''): boolean => wanted.length === 0 || wanted.includes(found);
    return callsIn(state, { from: first.from, to: last.to })
      .flatMap((entry) => rpcLogs(state, entry))
      .filter(
        (log) =>
          allows(emitters, log.address) && (topics ?? []).every((wanted, index) => allows(wanted, log.topics[index])),
      );
  };
  const withFilter = (answer: (known: { filter: LogFilter; seen: number }) => unknown): Method =>
    method([quantity], (id) => {
      refuseIf(!filters.has(id), CODES.notFound, 'Filter not found');
      return answer(filters.get(id)!);
    });

  return {
    web3_clientVersion: () => 'relay/simulated',
    net_version: () => String(CHAIN_ID),
    net_listening: () => true,
    eth_syncing: () => false,
    eth_accounts: () => [],
    eth_chainId: () => toQuantity(CHAIN_ID),
    eth_blockNumber: () => toQuantity(ledger.latestBlock.number),
    eth_gasPrice: () => toQuantity(WEIBAR_GAS_PRICE),
    eth_maxPriorityFeePerGas: () => '0x0',
    eth_feeHistory: method(
      [z.coerce.number().int().min(0), blockName, z.array(z.number()).nullish()],
      (wanted, name, percentiles) => {
        const newest = requireBlock(name).number;
        const length = Math.min(wanted, 10, newest + 1);
        return {
          oldestBlock: toQuantity(newest + 1 - length),
          baseFeePerGas: Array.from({ length: length + 1 }, () => toQuantity(WEIBAR_GAS_PRICE)),
          gasUsedRatio: Array.from({ length }, () => 0.5),
          reward: percentiles ? Array.from({ length }, () => percentiles.map(() => '0x0')) : undefined,
        };
      },
    ),

    eth_getBalance: method([address, blockName], (owner, name) => {
      const asOf = name === undefined || name === null ? undefined : requireBlock(name).to;
      return toQuantity(state.balance(state.find(owner)?.id ?? '', undefined, asOf) * WEIBARS_IN_TINYBAR);
    }),
    eth_getTransactionCount: method([address, blockName], (owner, name) => {
      const account = state.find(owner);
      const later =
        name === undefined || name === null
          ? []
          : callsIn(state, { from: requireBlock(name).to + 1n, to: state.nextTimestamp() });
      return toQuantity((account?.nonce ?? 0) - later.filter((entry) => entry.call.senderId === account?.id).length);
    }),
    eth_getCode: method([address, blockName], (owner, name) => {
      const account = state.find(owner);
      const isThere = account && account.createdAt <= requireBlock(name).to;
      return systemCodeAt(state, owner) ?? ((isThere && account.code) || '0x');
    }),
    eth_getStorageAt: method([address, quantity, blockName], async (owner, slot, name) => {
      requirePresent(name);
      return zeroPadValue(await (await ledger.machine()).storageAt(owner, toBeHex(slot, 32)), 32);
    }),
    eth_call: method([call, blockName], async (request, name) => {
      requirePresent(name);
      const machine = await ledger.machine();
      return succeeded(await machine.simulate(request).catch(refuseCall)).output;
    }),
    eth_estimateGas: method([call], async (request) => toQuantity(succeeded(await ledger.estimate(request)).gasUsed)),
    eth_sendRawTransaction: method([data], async (raw) => {
      const machine = await ledger.machine();
      const { transaction, sender } = precheck(raw, state);
      sender.key ??= SigningKey.computePublicKey(transaction.fromPublicKey!, true).slice(2);
      await machine.send(transaction, sender);
      return transaction.hash;
    }),

    eth_getTransactionByHash: withCall(rpcTransaction),
    eth_getTransactionReceipt: withCall(rpcReceipt),
    eth_getBlockByNumber: getBlock,
    eth_getBlockByHash: getBlock,
    eth_getLogs: method([logFilter], logsOf),
    eth_newFilter: method([logFilter], (filter) => {
      const seen = typeof filter.fromBlock === 'number' ? filter.fromBlock - 1 : ledger.latestBlock.number;
      filters.set(++lastFilter, { filter, seen });
      return toQuantity(lastFilter);
    }),
    eth_getFilterLogs: withFilter(({ filter }) => logsOf(filter)),
    eth_getFilterChanges: withFilter((known) => {
      const [fromBlock, toBlock] = [known.seen + 1, (findBlock(known.filter.toBlock) ?? ledger.latestBlock).number];
      if (fromBlock > toBlock) return [];
      known.seen = toBlock;
      return logsOf({ ...known.filter, fromBlock, toBlock });
    }),
    eth_uninstallFilter: method([quantity], (id) => filters.delete(id)),
  };
}
