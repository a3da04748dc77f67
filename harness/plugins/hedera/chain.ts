import type { ChainValidation } from './schemas/chain.js';
import type { Environment } from '../../system/environment.js';
import type { Redactor } from '../../system/redactor.js';
import { readActivity, type SignerAction } from './activity.js';
import { Connection, type Credentials } from './connection.js';
import { signersFolder } from './key-file.js';
import { sweepLeftovers } from './leftovers.js';
import { Mirror } from './mirror.js';
import { TESTNET, type Network } from './network.js';
import { checkOperator, readOperator } from './operator.js';
import { requireRelay } from './relay-probe.js';
import { loadSdk } from './sdk.js';
import { Signer } from './signer.js';
import type { SimulatedLedger } from './simulated/index.js';
import { kept, sweep, type Sweep } from './sweep.js';

export interface ChainHost {
  root: string;
  /** The only environment that holds the operator's key. */
  env: Environment;
  redactor: Redactor;
  signal: AbortSignal;
}

/** A run's network and its signer. Whatever becomes of `fund`, `close` must follow. */
export class Chain {
  readonly network: Network;
  readonly mirror: Mirror;
  #signer: Signer | undefined;

  private constructor(
    readonly settings: ChainValidation,
    private readonly host: ChainHost,
    private readonly connection: Connection,
    private readonly simulated?: SimulatedLedger,
  ) {
    this.network = connection.network;
    this.mirror = new Mirror(this.network.mirror, settings.mirrorTimeoutMs, host.signal);
  }

  /** Costs nothing. From here on, the three kinds of network differ only in their addresses. */
  static async connect(settings: ChainValidation, host: ChainHost): Promise<Chain> {
    const open = (network: Network, operator: Credentials, simulated?: SimulatedLedger): Chain => {
      host.redactor.add([operator.key]);
      return new Chain(settings, host, new Connection(loadSdk(host.root), network, operator), simulated);
    };
    if (settings.network !== 'simulated')
      return open(
        settings.local ? { name: 'local', ...settings.local } : TESTNET,
        readOperator(settings.operator, host.env),
      );
    const simulated = await (await import('./simulated/index.js')).startSimulatedLedger(host.root);
    return open(simulated.network, simulated.operator, simulated);
  }

  get signer(): Signer {
    if (!this.#signer) throw new Error('The signer is not funded yet.');
    return this.#signer;
  }

  get unsimulated(): readonly string[] {
    return this.simulated?.state.unsimulated ?? [];
  }

  /** Sweeps what killed runs left on this network. Other networks are not contacted. */
  sweepEarlierRuns(): Promise<Sweep[]> {
    const { name, mirror } = this.network;
    return sweepLeftovers(
      this.host.env,
      ({ network, sweepBack }) =>
        network.name === 'simulated' || (sweepBack && name !== 'simulated' && network.mirror === mirror),
    );
  }

  /** Reads the mirror node, and spends nothing. */
  checkOperator(): Promise<void> {
    return checkOperator(this.connection, this.mirror, this.settings);
  }

  async fund(): Promise<void> {
    const { root, env, redactor, signal } = this.host;
    await this.checkOperator();
    signal.throwIfAborted();
    this.#signer = new Signer(this.connection, this.settings, { root, folder: signersFolder(env) });
    redactor.add([this.#signer.privateKey, this.#signer.record.key.toUpperCase()]);
    await this.#signer.create(this.mirror);
  }

  catchUp(): Promise<void> {
    return this.connection.catchUp(this.mirror);
  }

  topUp(): Promise<void> {
    return this.signer.topUp(this.mirror);
  }

  /** Aborts if the node is down, so that the app is not blamed for sending nothing. */
  async requireNode(): Promise<void> {
    await this.connection.ping('take a transaction');
  }

  /** Aborts if the relay is down, so that the app is not blamed for a wallet that cannot read or send. */
  async requireRelay({ probe } = { probe: true }): Promise<void> {
    this.simulated?.requireEvmIfUsed();
    if (probe && this.network.relay) await requireRelay(this.network.relay, this.host.signal);
  }

  /** What the signer did between two times of this machine's clock. */
  async activity({ startedAt, endedAt }: { startedAt: string; endedAt: string }): Promise<SignerAction[]> {
    const [start, end] = [Date.parse(startedAt), Date.parse(endedAt)];
    await this.connection.catchUp(this.mirror, end);
    const window = { from: this.connection.consensusTimeAt(start), to: this.connection.consensusTimeAt(end) };
    return readActivity(this.mirror, this.signer.accountId, window);
  }

  /** Returns undefined if there never was a signer. */
  async close(): Promise<Sweep | undefined> {
    try {
      if (!this.#signer) return undefined;
      const { file, record } = this.#signer;
      if (!record.sweepBack && this.network.name !== 'simulated') return kept(file, record, '"sweepBack" is false.');
      return await sweep(this.connection, file, record, true);
    } finally {
      this.connection.close();
      this.simulated?.close();
    }
  }
}
