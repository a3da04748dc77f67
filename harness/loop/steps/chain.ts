import { chainOf } from '../../spec/signer.js';
import { Chain } from '../../tiers/chain/chain.js';
import { explorerLink } from '../../tiers/chain/network.js';
import type { Sweep } from '../../tiers/chain/sweep.js';
import type { Run } from '../context.js';

export { sweepLeftovers as sweepAllSigners } from '../../tiers/chain/leftovers.js';

/** Funding the signer at once proves the operator, the node and the mirror before any agent is paid. */
export async function openChain(run: Run): Promise<void> {
  const { spec, journal, redactor, surroundings } = run;
  const settings = chainOf(spec);
  if (!settings) return;
  journal.phase('starting', 'test signer');
  const { env, signal } = surroundings;
  const chain = (run.chain = await Chain.connect(settings, { root: spec.root, env, redactor, signal }));
  journal.record({ type: 'chain-opened', network: chain.network.name });
  for (const sweep of await chain.sweepEarlierRuns()) tell(run, sweep);
  await chain.fund();
  const { accountId, record } = chain.signer;
  const explorerUrl = explorerLink(chain.network, 'account', accountId);
  journal.record({ type: 'signer-funded', signer: { accountId, evmAddress: record.evmAddress, explorerUrl } });
}

/** Runs however the run ended. It sweeps before it writes anything, so that a full disk cannot cost the HBAR. */
export async function closeChain(run: Run): Promise<void> {
  if (!run.chain) return;
  const sweep = await run.chain.close();
  run.journal.record({ type: 'chain-closed', sweep: sweep && run.redactor.redactValues(sweep) });
  if (sweep) tell(run, sweep);
}

function tell({ journal }: Run, { state, message }: Sweep): void {
  if (state === 'kept') journal.warn(message);
  else journal.note(message);
}
