import type { Common } from '@ethereumjs/common';
import type { EVM, Message } from '@ethereumjs/evm';
import type { RunTxResult, VM } from '@ethereumjs/vm';
import { Signature } from 'ethers/crypto';
import { id as keccakOfText } from 'ethers/hash';
import { getBytes, hexlify } from 'ethers/utils';
import { longZeroAddress, NANOS_IN_SECOND, timestampOf, WEIBARS_IN_TINYBAR } from '../../units.js';
import type { Admitted } from '../admission.js';
import { blockAt } from '../blocks.js';
import { PendingTransaction } from '../pending.js';
import { addressOf, attempt, isContract, total } from '../state.js';
import type { Account, Entry, EthereumTransaction, State } from '../state.js';
import type { Wire } from '../wire.js';
import { CHAIN_ID, GAS_PRICE, MAX_GAS } from './constants.js';
import { EvmState } from './evm-state.js';
import { nativeCallAt, type Frame } from './native-calls.js';
import type { EthereumJs } from './packages.js';
import { TOKEN_SERVICE } from './system-contracts.js';

/** It stands in transaction ids as their payer. */
const RELAY_ACCOUNT = '0.0.902';
const HALTS: Record<string, string> = { revert: 'CONTRACT_REVERT_EXECUTED', 'out of gas': 'INSUFFICIENT_GAS' };

export interface Call {
  from: string;
  to?: string | null;
  data: string;
  /** In tinybars. */
  value: bigint;
  gas: bigint;
  /** Set where the SDK creates a contract, which then has no address but its number. */
  maxAssociations?: number;
}

export interface CallResult {
  status: string;
  output: string;
  gasUsed: bigint;
}

/** EthereumJS on the ledger's state. One call runs at a time. */
export class Machine {
  readonly #evmState: EvmState;
  readonly #common: Common;
  #vm!: VM;
  #pending!: PendingTransaction;
  #message!: Message;
  #call!: Call;
  #isQuery = false;

  private constructor(
    private readonly packages: EthereumJs,
    private readonly wire: Wire,
    private readonly state: State,
  ) {
    const { createCustomCommon, Hardfork, Mainnet } = packages.common;
    this.#common = createCustomCommon({ chainId: Number(CHAIN_ID) }, Mainnet, { hardfork: Hardfork.Cancun });
    this.#evmState = new EvmState(packages, state);
  }

  static async create(packages: EthereumJs, wire: Wire, state: State): Promise<Machine> {
    const machine = new Machine(packages, wire, state);
    machine.#vm = await packages.vm.createVM({ common: machine.#common, stateManager: machine.#evmState.manager });
    machine.#adapt(machine.#vm.evm as EVM);
    return machine;
  }

  #adapt(evm: EVM): void {
    const { packages, wire, state } = this;
    evm.events.on('beforeMessage', (message) => {
      // A precompile is not told who calls it.
      this.#message = message;
      message.isStatic ||= this.#isQuery;
    });
    const statedAssociations = (): number | undefined =>
      this.#message.depth === 0 ? this.#call.maxAssociations : undefined;
    evm.events.on('newContract', ({ address }) => {
      const inherited = state.find(this.#message.caller.toString())?.maxAssociations ?? 0;
      this.#evmState.addContract(address.toString(), statedAssociations() ?? inherited, this.#pending.at);
    });
    const ethereumAddress = evm['_generateAddress'].bind(evm);
    evm['_generateAddress'] = async (message): ReturnType<typeof ethereumAddress> =>
      statedAssociations() === undefined
        ? ethereumAddress(message)
        : packages.util.createAddressFromString(longZeroAddress(state.nextId));
    const ethereumPrecompile = evm.getPrecompile.bind(evm);
    evm.getPrecompile = (address): ReturnType<EVM['getPrecompile']> => {
      const originKey = state.find(this.#call.from)?.key;
      const frame: Frame = {
        packages,
        wire,
        originKey,
        evmState: this.#evmState,
        pending: this.#pending,
        message: this.#message,
      };
      const run = nativeCallAt(address.toString(), frame);
      return run ? () => run(frame) : ethereumPrecompile(address);
    };
  }

  async storageAt(address: string, slot: string): Promise<Uint8Array> {
    return this.#evmState.manager.getStorage(this.packages.util.createAddressFromString(address), getBytes(slot));
  }

  /** Changes nothing, and charges nothing. A query fails where it tries to change something. */
  async simulate(call: Call, isQuery = false): Promise<CallResult> {
    const { manager } = this.#evmState;
    await manager.checkpoint();
    try {
      this.#isQuery = isQuery;
      const result = resultOf(await this.#run(call, 0n, this.#relayed()));
      if (result.status !== 'SUCCESS') return result;
      return { ...result, status: attempt(() => this.#evmState.settle(this.#pending)).status };
    } finally {
      this.#isQuery = false;
      await manager.revert();
    }
  }

  /** The relay has checked the transaction. What is below a tinybar of its value is dropped, as on Hedera. */
  send(transaction: EthereumTransaction, sender: Account): Promise<Entry> {
    const entry = { name: 'ETHEREUMTRANSACTION', memo: '', fee: 0n };
    return this.#execute(transaction, sender, this.#relayed(), entry, transaction.nonce + 1);
  }

  /** The node has checked the transaction. It uses up no nonce. */
  sendFromSdk(
    request: Omit<Call, 'from'> & { name: string },
    { id, payer, at, memo, hash }: Admitted,
    fee: bigint,
  ): Promise<Entry> {
    const sender = this.state.liveAccount(payer);
    const transaction = {
      hash: hexlify(hash.subarray(0, 32)),
      type: 0,
      chainId: CHAIN_ID,
      from: addressOf(sender),
      to: request.to ?? null,
      nonce: sender.nonce ?? 0,
      data: request.data,
      value: request.value * WEIBARS_IN_TINYBAR,
      gasLimit: request.gas,
      gasPrice: null,
      maxFeePerGas: null,
      maxPriorityFeePerGas: null,
      accessList: null,
      signature: Signature.from(),
    };
    const pending = new PendingTransaction(this.state, id, payer, at);
    const entry = { name: request.name, memo, hash, fee };
    return this.#execute(transaction, sender, pending, entry, transaction.nonce, request.maxAssociations);
  }

  #relayed(): PendingTransaction {
    const at = this.state.nextTimestamp();
    return new PendingTransaction(
      this.state,
      `${RELAY_ACCOUNT}-${timestampOf(at).replace('.', '-')}`,
      RELAY_ACCOUNT,
      at,
    );
  }

  async #execute(
    transaction: EthereumTransaction,
    sender: Account,
    pending: PendingTransaction,
    entry: Pick<Entry, 'name' | 'memo' | 'hash' | 'fee'>,
    nextNonce: number,
    maxAssociations?: number,
  ): Promise<Entry> {
    const { state } = this;
    const { manager } = this.#evmState;
    const { to, data, value, gasLimit: gas } = transaction;
    const contracts = (): string[] => [...state.accounts.values()].filter(isContract).map(({ id }) => id);
    const before = contracts();
    await manager.checkpoint();
    const call = { from: addressOf(sender), to, data, value: value / WEIBARS_IN_TINYBAR, gas, maxAssociations };
    const run = await this.#run(call, GAS_PRICE, pending).catch(async (error: unknown) => {
      await manager.revert();
      throw error;
    });
    const settled = attempt(() => this.#evmState.settle(this.#pending), resultOf(run).status);
    await (settled.value ? manager.commit() : manager.revert());
    state.liveAccount(sender.id).nonce = nextNonce;

    const { gasUsed, output } = resultOf(run);
    const changes = settled.value ?? [{ account: sender.id, amount: -gasUsed * GAS_PRICE }];
    // What left the EVM was burnt as gas, or charged by the token service.
    const fee = -total(changes);
    const address = run.createdAddress?.toString() ?? this.#priorityAddress(to ?? '');
    const idAt = (place: string): string | undefined => (state.findToken(place) ?? state.find(place))?.id;
    const logs = (settled.status === 'SUCCESS' ? (run.execResult.logs ?? []) : []).map(([emitter, topics, bytes]) => ({
      address: hexlify(emitter),
      contractId: idAt(hexlify(emitter)),
      topics: topics.map((topic) => hexlify(topic)),
      data: hexlify(bytes),
    }));
    const createdIds = contracts().filter((id) => !before.includes(id));
    for (const entityId of createdIds.slice(maxAssociations === undefined ? 0 : 1))
      this.#pending.addChild('CONTRACTCREATEINSTANCE', 'SUCCESS', { entityId });
    const bloom = hexlify(run.bloom.bitvector);
    return this.#pending.finish(
      {
        ...entry,
        result: settled.status,
        fee: entry.fee + fee,
        entityId: address === TOKEN_SERVICE ? '0.0.359' : idAt(address),
        movements: [...changes, { account: sender.id, amount: fee }],
        call: { transaction, senderId: sender.id, address, createdIds, gasUsed, output, logs, bloom },
      },
      sender.id,
    );
  }

  #priorityAddress(address: string): string {
    const account = this.state.find(address.toLowerCase());
    return account ? addressOf(account) : address.toLowerCase();
  }

  #run(call: Call, gasPrice: bigint, pending: PendingTransaction): Promise<RunTxResult> {
    const { packages, state } = this;
    const [{ from, to, data, value, gas }, { at }] = [call, pending];
    [this.#call, this.#pending] = [call, pending];
    this.#evmState.loadBalances();
    const options = { common: this.#common, freeze: false };
    const addressAt = (address: string): ReturnType<typeof packages.util.createAddressFromString> =>
      packages.util.createAddressFromString(this.#priorityAddress(address));
    const fields = { to: to ? addressAt(to) : undefined, data: getBytes(data), value, gasLimit: gas, gasPrice };
    // The wallet signed weibars, so the EVM is given an unsigned copy in tinybars.
    const tx = Object.assign(packages.tx.createLegacyTx(fields, options), { getSenderAddress: () => addressAt(from) });
    const header = {
      number: blockAt(state, at).number,
      timestamp: at / NANOS_IN_SECOND,
      gasLimit: MAX_GAS,
      baseFeePerGas: gasPrice,
      // What a contract reads as `prevrandao`.
      mixHash: getBytes(keccakOfText(`${at}`)),
    };
    const block = packages.block.createBlock({ header }, options);
    return packages.vm.runTx(this.#vm, { tx, block, skipNonce: true, skipBalance: gasPrice === 0n });
  }
}

function resultOf({ execResult: { exceptionError, returnValue }, totalGasSpent }: RunTxResult): CallResult {
  const status = exceptionError ? (HALTS[exceptionError.error] ?? 'CONTRACT_EXECUTION_EXCEPTION') : 'SUCCESS';
  return { status, output: hexlify(returnValue), gasUsed: totalGasSpent };
}
