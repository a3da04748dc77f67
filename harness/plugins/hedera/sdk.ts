import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Hedera from '@hashgraph/sdk';
import { infrastructure } from '../../system/abort.js';

export type Sdk = typeof Hedera;

/** One SDK under its new and its old name. */
const PACKAGES = ['@hiero-ledger/sdk', '@hashgraph/sdk'];

/** An optional peer's entry file: the project's own copy if it has one, and otherwise the one beside the harness. */
export function findPeer(root: string, names: string[]): string | undefined {
  for (const from of [path.join(root, 'package.json'), import.meta.url]) {
    for (const name of names) {
      try {
        return createRequire(from).resolve(name);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw error;
      }
    }
  }
  return undefined;
}

export function findSdk(root: string): string {
  const entry = findPeer(root, PACKAGES);
  if (entry) return entry;
  throw infrastructure(
    '"chainValidation" needs the Hedera SDK, which is not installed.',
    'Run `npm i -D @hiero-ledger/sdk` (or @hashgraph/sdk) in the project that holds the specs.',
  );
}

/** It takes a second to load, so nothing imports it by name. */
export function loadSdk(root: string): Sdk {
  return createRequire(import.meta.url)(findSdk(root)) as Sdk;
}
