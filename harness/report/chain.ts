import type { ChainResult } from '../model/results.js';
import { count } from '../system/text.js';
import type { EventOf } from '../store/events.js';
import type { RunState } from '../store/state.js';

export interface ChainReport {
  network: EventOf<'chain-opened'>['network'];
  /** True on the simulated ledger, which is not Hedera. */
  standIn: boolean;
  signer: EventOf<'signer-funded'>['signer'] | null;
  /** Of the last attempt. */
  assertions: ChainResult[];
  sweep: NonNullable<EventOf<'chain-closed'>['sweep']> | null;
}

export function chainReportOf({ chain, verdict }: RunState): ChainReport | null {
  if (!chain.opened) return null;
  return {
    network: chain.opened.network,
    standIn: chain.opened.network === 'simulated',
    signer: chain.funded?.signer ?? null,
    assertions: verdict?.validation.chain ?? [],
    sweep: chain.closed?.sweep ?? null,
  };
}

/** For a run whose process was killed. */
export function unsweptWarnings({ chain: { opened, closed } }: RunState): string[] {
  const isUnswept = opened && !closed && opened.network !== 'simulated';
  return isUnswept ? ['The test signer may still hold HBAR. The next run sweeps it, and so does `harness clean`.'] : [];
}

export function describeChain({ network, assertions, sweep }: ChainReport): string {
  const transactions = count(assertions.flatMap((assertion) => assertion.transactions).length, 'transaction');
  return [network, assertions.length > 0 && transactions, sweep && `signer ${sweep.state}`].filter(Boolean).join(', ');
}
