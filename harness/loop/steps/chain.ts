import { chainOf } from '../../spec/signer.js';
import { Chain } from '../../tiers/chain/chain.js';
import { explorerLink } from '../../tiers/chain/network.js';
import type { Sweep } from '../../tiers/chain/sweep.js';
import type { CheckContext } from '../context.js';
import type { Recorder } from '../recorder.js';

export { sweepLeftovers as sweepAllSigners } from '../../tiers/chain/leftovers.js';

/** Funding the signer at once proves the operator, the node and the mirror before any agent is paid. */
export async function openChain({ job: { spec }, host, recorder, resources }: CheckContext): Promise<void> {
  const { redactor } = recorder;
  const settings = chainOf(spec);
  if (!settings) return;
  recorder.phase('starting', 'test signer');
  const { env, signal } = host;
  const chain = (resources.chain = await Chain.connect(settings, { root: spec.root, env, redactor, signal }));
  recorder.record({ type: 'chain-opened', network: chain.network.name });
  for (const sweep of await chain.sweepEarlierRuns()) reportSweep(recorder, sweep);
  await chain.fund();
  const { accountId, record } = chain.signer;
  const explorerUrl = explorerLink(chain.network, 'account', accountId);
  recorder.record({ type: 'signer-funded', signer: { accountId, evmAddress: record.evmAddress, explorerUrl } });
}

/** Runs however the run ended. It sweeps before it writes anything, so that a full disk cannot cost the HBAR. */
export async function closeChain({ recorder, resources }: Pick<CheckContext, 'recorder' | 'resources'>): Promise<void> {
  if (!resources.chain) return;
  const sweep = await resources.chain.close();
  recorder.record({ type: 'chain-closed', sweep });
  if (sweep) reportSweep(recorder, sweep);
}

function reportSweep(recorder: Recorder, { state, message }: Sweep): void {
  if (state === 'kept') recorder.warn(message);
  else recorder.note(message);
}
