import type { Common } from '@ethereumjs/common';
import type { EVM, ExecResult, Message } from '@ethereumjs/evm';
import type { RunTxResult, VM } from '@ethereumjs/vm';
import { id as keccakOfText } from 'ethers/hash';
import type { Transaction } from 'ethers/transaction';
import { getBytes, hexlify } from 'ethers/utils';
import { encodeRevertReason } from '../../solidity.js';
import { NANOS_IN_SECOND, timestampOf, WEIBARS_IN_TINYBAR } from '../../units.js';
import { blockAt } from '../blocks.js';
import { PendingTransaction } from '../pending.js';
import { addressOf, attempt, isContract, total, type Account, type Entry, type State } from '../state.js';
import type { Wire } from '../wire.js';
import { CHAIN_ID, GAS_PRICE, MAX_GAS } from './constants.js';
import { erc20View } from './erc20-view.js';
import { EvmState } from './evm-state.js';
import type { EthereumJs } from './packages.js';
import { notSimulated, Revert, systemCodeAt, TOKEN_SERVICE } from './system-contracts.js';
import { tokenService } from './token-service.js';

/** It stands in transaction ids as their payer. */
const RELAY_ACCOUNT = '0.0.902';
const SYSTEM_GAS = { view: 2600n, change: 100_000n };
const HALTS: Record<string, string> = { revert: 'CONTRACT_REVERT_EXECUTED', 'out of gas': 'INSUFFICIENT_GAS' };

export interface Call {
  from: string;
  to?: string | null;
  data: string;
  /** In tinybars. */
  value: bigint;
  gas: bigint;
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
    const evm = machine.#vm.evm as EVM;
    // A precompile is not told who calls it.
    evm.events.on('beforeMessage', (message) => void (machine.#message = message));
    const ethereumPrecompile = evm.getPrecompile.bind(evm);
    evm.getPrecompile = (address): ReturnType<EVM['getPrecompile']> =>
      systemCodeAt(state, address.toString()) ? () => machine.#runSystemContract() : ethereumPrecompile(address);
    return machine;
  }

  async storageAt(address: string, slot: string): Promise<Uint8Array> {
    return this.#evmState.manager.getStorage(this.packages.util.createAddressFromString(address), getBytes(slot));
  }

  /** Changes nothing, and charges nothing. */
  async simulate(call: Call): Promise<CallResult> {
    const { manager } = this.#evmState;
    await manager.checkpoint();
    try {
      const result = resultOf(await this.#run(call, 0n));
      if (result.status !== 'SUCCESS') return result;
      return { ...result, status: attempt(() => this.#evmState.settle(this.#pending)).status };
    } finally {
      await manager.revert();
    }
  }

  /** The relay has checked the transaction. What is below a tinybar of its value is dropped, as on Hedera. */
  async send(transaction: Transaction, sender: Account): Promise<Entry> {
    const { state } = this;
    const { manager } = this.#evmState;
    const { to, data, value, gasLimit: gas, nonce } = transaction;
    const contracts = (): string[] => [...state.accounts.values()].filter(isContract).map(({ id }) => id);
    const before = contracts();
    await manager.checkpoint();
    const call = { from: addressOf(sender), to, data, value: value / WEIBARS_IN_TINYBAR, gas };
    const run = await this.#run(call, GAS_PRICE).catch(async (error: unknown) => {
      await manager.revert();
      throw error;
    });
    const settled = attempt(() => this.#evmState.settle(this.#pending), resultOf(run).status);
    await (settled.value ? manager.commit() : manager.revert());
    state.liveAccount(sender.id).nonce = nonce + 1;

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
    for (const entityId of createdIds) this.#pending.addChild('CONTRACTCREATEINSTANCE', 'SUCCESS', { entityId });
    const bloom = hexlify(run.bloom.bitvector);
    return this.#pending.finish(
      {
        name: 'ETHEREUMTRANSACTION',
        memo: '',
        result: settled.status,
        fee,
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

  #run({ from, to, data, value, gas }: Call, gasPrice: bigint): Promise<RunTxResult> {
    const { packages, state } = this;
    const at = state.nextTimestamp();
    this.#pending = new PendingTransaction(
      state,
      `${RELAY_ACCOUNT}-${timestampOf(at).replace('.', '-')}`,
      RELAY_ACCOUNT,
      at,
    );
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

  #runSystemContract(): ExecResult {
    const [{ caller, codeAddress, to, value, data, gasLimit, isStatic }, pending] = [this.#message, this.#pending];
    const [address, sender, evmState] = [codeAddress.toString(), caller.toString(), this.#evmState];
    const { EVMError } = this.packages.evm;
    const accountAt = (place: string): Account | undefined => evmState.register(place.toLowerCase(), pending);
    const call = {
      wire: this.wire,
      pending,
      caller: accountAt(sender),
      value,
      charge: (tinybars: bigint) => evmState.addBalance(sender, -tinybars),
      nameOf: (place: string) => accountAt(place)?.id ?? place.toLowerCase(),
    };
    try {
      if (to?.toString() !== address) notSimulated('A delegatecall to a system contract');
      // The value only shows what the caller is willing to pay. It stays with the caller.
      evmState.addBalance(address, -value);
      evmState.addBalance(sender, value);
      const token = this.state.findToken(address);
      if (!token && address !== TOKEN_SERVICE) notSimulated(`The system contract at 0x${BigInt(address).toString(16)}`);
      const { output, logs, isView, isPayable } = token
        ? erc20View(hexlify(data), { ...call, token }, isStatic)
        : tokenService(hexlify(data), call, isStatic);
      if (value > 0n && !isPayable) throw new Revert('INVALID_CONTRACT_ID: only creating a token takes HBAR');
      const executionGasUsed = isView ? SYSTEM_GAS.view : SYSTEM_GAS.change;
      if (executionGasUsed > gasLimit)
        return {
          executionGasUsed: gasLimit,
          returnValue: new Uint8Array(),
          exceptionError: new EVMError(EVMError.errorMessages.OUT_OF_GAS),
        };
      return {
        executionGasUsed,
        returnValue: getBytes(output),
        logs: logs.map((log) => [
          getBytes(log.address),
          log.topics.map((topic) => getBytes(topic)),
          getBytes(log.data),
        ]),
      };
    } catch (error) {
      if (!(error instanceof Revert)) throw error;
      const returnValue = getBytes(encodeRevertReason(error.message));
      return { executionGasUsed: 0n, returnValue, exceptionError: new EVMError(EVMError.errorMessages.REVERT) };
    }
  }
}

function resultOf({ execResult: { exceptionError, returnValue }, totalGasSpent }: RunTxResult): CallResult {
  const status = exceptionError ? (HALTS[exceptionError.error] ?? 'CONTRACT_EXECUTION_EXCEPTION') : 'SUCCESS';
  return { status, output: hexlify(returnValue), gasUsed: totalGasSpent };
}
