import { Abort } from '../../../system/abort.js';
import { nanosAt } from '../units.js';
import { lastClosedBlock, type Block } from './blocks.js';
import { intrinsicGas, MAX_GAS } from './evm/constants.js';
import { Machine, type Call, type CallResult } from './evm/machine.js';
import { loadEthereumJs } from './evm/packages.js';
import { State } from './state.js';
import type { Wire } from './wire.js';

/** The one state behind the node, the relay and the mirror. */
export class Ledger {
  readonly state = new State();
  /** Set once a client has needed the EVM, and it is not installed. */
  missingEvm: Abort | undefined;
  #machine: Machine | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly root: string,
    readonly wire: Wire,
    private readonly lagMs: number,
  ) {}

  /** The mirror knows nothing after this, and neither does the relay, which reads from it. */
  get asOf(): bigint {
    return nanosAt(Date.now() - this.lagMs) - 1n;
  }

  get latestBlock(): Block {
    return lastClosedBlock(this.state, this.asOf);
  }

  /** The EVM is asynchronous, and changes the state as it goes. */
  exclusively<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  async machine(): Promise<Machine> {
    try {
      return (this.#machine ??= await Machine.create(loadEthereumJs(this.root), this.wire, this.state));
    } catch (error) {
      if (error instanceof Abort) this.missingEvm = error;
      throw error;
    }
  }

  /** Its `gasUsed` is a limit with which the call succeeds. That is more than it uses, since a call holds gas back. */
  async estimate(call: Call): Promise<CallResult> {
    const machine = await this.machine();
    const result = await machine.simulate({ ...call, gas: MAX_GAS });
    if (result.status !== 'SUCCESS') return result;
    const [guess, least] = [(result.gasUsed * 11n) / 10n, intrinsicGas(call)];
    for (let gas = guess > least ? guess : least; gas < MAX_GAS; gas += gas / 5n) {
      const { status, output, gasUsed } = await machine.simulate({ ...call, gas });
      // A contract may catch the failure of an inner call that ran out of gas.
      if (status === 'SUCCESS' && gasUsed >= result.gasUsed) return { status, output, gasUsed: gas };
    }
    return { ...result, gasUsed: MAX_GAS };
  }
}
