import type { Provisions } from '../../tiers/provisions.js';
import type { TierContext } from '../../tiers/tier.js';
import type { PluginHost } from '../plugin.js';
import { Chain } from './chain.js';
import { mirrorTool, walletOf } from './exposure.js';
import { explorerLink, networkVariables } from './network.js';
import { closedPart, fundedPart, openedPart, PLUGIN_NAME } from './report.js';
import { reroutingVariables } from './rerouting.js';
import { chainOf } from './settings.js';
import type { Sweep } from './sweep.js';

interface ChainProvisions extends Provisions {
  chain: Chain;
}

/** Funding the signer at once proves the operator, the node and the mirror before any agent is paid. */
export async function setUp(host: PluginHost): Promise<ChainProvisions | undefined> {
  const { spec, env, redactor, signal, report } = host;
  const settings = chainOf(spec);
  if (!settings) return undefined;
  const tell = ({ state, message }: Sweep): void => (state === 'kept' ? host.warn(message) : host.note(message));
  host.onProgress?.('test signer');
  const chain = await Chain.connect(settings, { root: spec.root, env, redactor, signal });
  // It sweeps before it writes anything, so that a full disk cannot cost the HBAR.
  host.onTearDown(async () => {
    const sweep = await chain.close();
    report(closedPart(sweep));
    if (sweep) tell(sweep);
    if (chain.unsimulated.length > 0) host.warn(`${[...new Set(chain.unsimulated)].slice(0, 10).join('. ')}.`);
  });
  report(openedPart(chain.network.name));
  for (const sweep of await chain.sweepEarlierRuns()) tell(sweep);
  await chain.fund();
  const { accountId, record } = chain.signer;
  const explorerUrl = explorerLink(chain.network, 'account', accountId);
  report(fundedPart({ accountId, evmAddress: record.evmAddress, explorerUrl }));
  return {
    chain,
    variables: { ...networkVariables(chain.network), ...reroutingVariables(chain.network, env) },
    judgeTools: [mirrorTool(chain)],
    wallet: walletOf(chain),
    unsupported: chain.unsimulated,
    // Few commands need a real relay, so none is asked for their sake.
    requireHealthy: (tier) => chain.requireRelay({ probe: tier !== 'commands' }),
  };
}

export function chainIn({ provisions }: TierContext): Chain | undefined {
  return (provisions?.get(PLUGIN_NAME) as ChainProvisions | undefined)?.chain;
}
