import type { SimpleStateManager } from '@ethereumjs/statemanager';
import type { Account as EvmAccount, Address } from '@ethereumjs/util';
import { getBytes, hexlify } from 'ethers/utils';
import { entityIdAt, entityNumber } from '../../units.js';
import { LIMITS } from '../limits.js';
import type { PendingTransaction } from '../pending.js';
import { addressOf, ensure, type Movement, type State } from '../state.js';
import type { EthereumJs } from './packages.js';
import { systemCodeAt } from './system-contracts.js';

/** Hedera lets no HBAR reach these from the EVM. */
const LAST_SYSTEM_ACCOUNT = 750;

/** Code and storage, which only the EVM keeps, and the ledger's balances while a call runs. A revert undoes both. */
export class EvmState {
  readonly manager: SimpleStateManager;

  constructor(
    private readonly packages: EthereumJs,
    private readonly state: State,
  ) {
    const undos: (() => void)[] = [];
    this.manager = new (class extends packages.statemanager.SimpleStateManager {
      override checkpoint(): Promise<void> {
        undos.push(state.snapshot());
        return super.checkpoint();
      }
      override commit(): Promise<void> {
        undos.pop();
        return super.commit();
      }
      override revert(): Promise<void> {
        undos.pop()!();
        return super.revert();
      }
      override async getCode(address: Address): Promise<Uint8Array> {
        const code = systemCodeAt(state, address.toString());
        return code ? getBytes(code) : super.getCode(address);
      }
    })();
  }

  get #accounts(): Map<string, EvmAccount | undefined> {
    return this.manager.accountStack.at(-1)!;
  }

  /** Balances are in tinybars, so that is what a contract sees. */
  loadBalances(): void {
    for (const account of this.state.accounts.values()) {
      const address = addressOf(account);
      const known = this.#accounts.get(address) ?? new this.packages.util.Account();
      known.balance = this.state.balance(account.id);
      known.nonce = BigInt(account.nonce ?? 0);
      this.#accounts.set(address, known);
    }
  }

  addBalance(address: string, amount: bigint): void {
    if (amount !== 0n) this.#accounts.get(address)!.balance += amount;
  }

  /** It takes the place of a hollow account at its address. */
  addContract(address: string, maxAssociations: number, createdAt: bigint): void {
    const evmAddress = entityIdAt(address) ? undefined : address;
    const contract = this.state.find(address) ?? this.state.addAccount({ evmAddress, maxAssociations, createdAt });
    contract.key = contract.id;
  }

  /** Copies nonces and code to the ledger, and returns the changes of balance. */
  settle(pending: PendingTransaction): Movement[] {
    ensure(pending.children.length <= LIMITS.children, 'MAX_CHILD_RECORDS_EXCEEDED');
    return [...this.#accounts].flatMap(([address, evmAccount]): Movement[] => {
      const { balance = 0n, nonce = 0n } = evmAccount ?? {};
      const known = this.state.find(address);
      if (!known || addressOf(known) !== address) {
        // An account with an address of its own cannot be reached by its number, nor can a number be made an account.
        ensure(balance === 0n || !entityIdAt(address), 'INVALID_ALIAS_KEY');
        return balance === 0n ? [] : [{ account: pending.recipient(address).id, amount: balance }];
      }
      const code = evmAccount && this.manager.codeStack.at(-1)!.get(address as `0x${string}`);
      Object.assign(known, { nonce: Number(nonce), code: code && hexlify(code) });
      const amount = balance - this.state.balance(known.id);
      ensure(amount === 0n || known.deletedAt === undefined, 'ACCOUNT_DELETED');
      ensure(amount <= 0n || entityNumber(known.id) > LAST_SYSTEM_ACCOUNT, 'INVALID_CONTRACT_ID');
      return [{ account: known.id, amount }];
    });
  }
}
