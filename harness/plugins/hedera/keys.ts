import { infrastructure } from '../../system/abort.js';

const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
const ED25519_DER = /^30[\da-f]{2}02010[01]300506032b6570/;
/** Hedera's own short form, SEC 1, and PKCS #8. Each names the curve secp256k1. */
const ECDSA_DER = [
  /^3030020100300706052b8104000a04220420([\da-f]{64})$/,
  /^30[\da-f]{2}0201010420([\da-f]{64})a00706052b8104000a/,
  /^30(?:81)?[\da-f]{2}020100301006072a8648ce3d020106052b8104000a04[\da-f]{2}30[\da-f]{2}0201010420([\da-f]{64})/,
];

function bareHex(value: string): string {
  const unquoted = value.trim().replace(/^(["'])(.*)\1$/, '$2');
  return unquoted.toLowerCase().replace(/^0x/, '');
}

/**
 * An ECDSA private key as 64 hex digits. The SDK is no help here: it reads raw hex as ED25519, turns an ED25519 key
 * into another ECDSA key, and puts the key in its errors.
 */
export function findEcdsaKey(value: string): string | undefined {
  const raw = [/^([\da-f]{64})$/, ...ECDSA_DER].map((form) => form.exec(bareHex(value))?.[1]).find(Boolean);
  return raw && BigInt(`0x${raw}`) > 0n && BigInt(`0x${raw}`) < CURVE_ORDER ? raw : undefined;
}

export function parseEcdsaKey(value: string, variable: string): string {
  const key = findEcdsaKey(value);
  if (key) return key;
  if (ED25519_DER.test(bareHex(value))) {
    throw infrastructure(
      `${variable} holds an ED25519 key, but the operator's key must be ECDSA.`,
      'Use an ECDSA (secp256k1) account.',
    );
  }
  throw infrastructure(
    `${variable} does not hold an ECDSA private key.`,
    'Give 64 hex digits, with or without 0x, or the key in DER as hex.',
  );
}
