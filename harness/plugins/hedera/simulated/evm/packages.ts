import { createRequire } from 'node:module';
import type * as Blocks from '@ethereumjs/block';
import type * as Commons from '@ethereumjs/common';
import type * as Evm from '@ethereumjs/evm';
import type * as StateManagers from '@ethereumjs/statemanager';
import type * as Transactions from '@ethereumjs/tx';
import type * as Utilities from '@ethereumjs/util';
import type * as Vm from '@ethereumjs/vm';
import { infrastructure } from '../../../../system/abort.js';
import { findPeer } from '../../sdk.js';

export interface EthereumJs {
  block: typeof Blocks;
  common: typeof Commons;
  evm: typeof Evm;
  statemanager: typeof StateManagers;
  tx: typeof Transactions;
  util: typeof Utilities;
  vm: typeof Vm;
}

/** The optional peer, and its own copies of the packages that go with it. */
export function loadEthereumJs(root: string): EthereumJs {
  const entry = findPeer(root, ['@ethereumjs/vm']);
  if (!entry) {
    throw infrastructure(
      'The simulated ledger needs an EVM for contracts and wallets, and none is installed.',
      'Run `npm i -D @ethereumjs/vm@10` in the project that holds the specs.',
    );
  }
  const require = createRequire(entry);
  const others = ['block', 'common', 'evm', 'statemanager', 'tx', 'util'].map((name) => [
    name,
    require(`@ethereumjs/${name}`),
  ]);
  return { ...Object.fromEntries(others), vm: require(entry) } as EthereumJs;
}
