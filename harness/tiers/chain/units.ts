const TINYBARS_IN_HBAR = 100_000_000;
const NANOS_IN_SECOND = 1_000_000_000n;

export function tinybars(hbar: number): number {
  return Math.round(hbar * TINYBARS_IN_HBAR);
}

export function hbarText(amount: number): string {
  return `${(amount / TINYBARS_IN_HBAR).toFixed(8).replace(/\.?0+$/, '')} HBAR`;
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
