const TINYBARS_IN_HBAR = 100_000_000;
/** The relay counts HBAR with 18 decimals. The ledger and its EVM count with 8. */
export const WEIBARS_IN_TINYBAR = 10_000_000_000n;
export const NANOS_IN_SECOND = 1_000_000_000n;

export function tinybars(hbar: number): bigint {
  return BigInt(Math.round(hbar * TINYBARS_IN_HBAR));
}

export function hbarText(amount: bigint): string {
  return `${(Number(amount) / TINYBARS_IN_HBAR).toFixed(8).replace(/\.?0+$/, '')} HBAR`;
}

/** A consensus timestamp has more digits than a number holds. */
export function nanosOf(timestamp: string): bigint {
  const [seconds = '0', fraction = ''] = timestamp.split('.');
  return BigInt(seconds) * NANOS_IN_SECOND + BigInt(fraction.padEnd(9, '0'));
}

export function timestampOf(nanos: bigint): string {
  return `${nanos / NANOS_IN_SECOND}.${String(nanos % NANOS_IN_SECOND).padStart(9, '0')}`;
}

export function nanosAt(epochMs: number): bigint {
  return BigInt(Math.round(epochMs)) * 1_000_000n;
}

/** The SDK writes `0.0.5@1700000000.000000042`, and the mirror `0.0.5-1700000000-000000042`. */
export function mirrorTransactionId(sdkId: string): string {
  const [payer, start = ''] = sdkId.split('@');
  const [seconds, nanos = ''] = start.split('.');
  return `${payer}-${seconds}-${nanos.padStart(9, '0')}`;
}

export function entityNumber(id: string): number {
  return Number(id.split('.')[2]);
}

/** The EVM address that every account, contract and token has by its number. */
export function longZeroAddress(id: string): string {
  return `0x${entityNumber(id).toString(16).padStart(40, '0')}`;
}

/** Undefined unless the address is a long-zero one. */
export function entityIdAt(address: string): string | undefined {
  return /^0x0{24}[\da-f]{16}$/i.test(address) ? `0.0.${BigInt(address)}` : undefined;
}
