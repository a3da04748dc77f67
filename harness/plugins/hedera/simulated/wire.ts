import { createRequire } from 'node:module';
import { z } from 'zod';
import { findSdk, loadSdk, type Sdk } from '../sdk.js';

type MessageName =
  'Transaction' | 'SignedTransaction' | 'TransactionBody' | 'TransactionResponse' | 'Query' | 'Response';

interface Codec {
  decode(bytes: Uint8Array): unknown;
  encode(message: object): { finish(): Uint8Array };
}

export interface Wire {
  sdk: Sdk;
  proto: Record<MessageName, Codec> & { ResponseCodeEnum: Record<string, number> };
}

/** The protocol's messages come from the SDK's own dependency, so that the two always agree. */
export function loadWire(root: string): Wire {
  const { proto } = createRequire(findSdk(root))('@hiero-ledger/proto') as Pick<Wire, 'proto'>;
  return { sdk: loadSdk(root), proto };
}

// Decoded messages, as far as the ledger supports them. What these schemas refuse is answered with NOT_SUPPORTED.
export const bytes = z.instanceof(Uint8Array).or(z.tuple([]).transform(() => new Uint8Array()));
export const hex = bytes.transform((value) => Buffer.from(value).toString('hex'));
export const int64 = z.unknown().transform((value) => BigInt(String(value ?? 0)));
export const absent = z.null().optional();
export const none = z.tuple([]);

export const seconds = z.object({ seconds: int64 }).transform((time) => time.seconds);

export const fileId = z.object({ fileNum: int64 }).transform(({ fileNum }) => `0.0.${fileNum}`);
export const topicId = z.object({ topicNum: int64 }).transform(({ topicNum }) => `0.0.${topicNum}`);
export const tokenId = z.object({ tokenNum: int64 }).transform(({ tokenNum }) => `0.0.${tokenNum}`);

/** An id, or an EVM address. A longer alias is a public key. */
export const accountName = z
  .object({ accountNum: int64, alias: hex.pipe(z.string().max(40)).nullish() })
  .transform(({ accountNum, alias }) => (alias ? `0x${alias}` : `0.0.${accountNum}`));

export const contractName = z
  .object({ contractNum: int64, evmAddress: hex.nullish() })
  .transform(({ contractNum, evmAddress }) => (evmAddress ? `0x${evmAddress}` : `0.0.${contractNum}`));

export const transactionId = z
  .object({ accountID: accountName, transactionValidStart: z.object({ seconds: int64, nanos: z.number() }) })
  .transform(({ accountID: payer, transactionValidStart: { seconds, nanos } }) => ({
    payer,
    validStart: seconds * 1_000_000_000n + BigInt(nanos),
    text: `${payer}-${seconds}-${String(nanos).padStart(9, '0')}`,
  }));

/** A single public key, as hex. Key lists are not supported. */
export const publicKey = z
  .object({ ECDSASecp256k1: hex.nullish(), ed25519: hex.nullish() })
  .transform(({ ECDSASecp256k1, ed25519 }) => ECDSASecp256k1 || ed25519)
  .pipe(z.string().min(64));

/** A public key, or the name of a contract. */
export const anyKey = z.union([
  publicKey,
  z.object({ contractID: contractName }).transform(({ contractID }) => contractID),
  z.object({ delegatableContractId: contractName }).transform(({ delegatableContractId }) => delegatableContractId),
]);

export function isEcdsa(key: string): boolean {
  return key.length === 66;
}
