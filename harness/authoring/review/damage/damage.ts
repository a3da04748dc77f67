export const KINDS = [
  'blank-page',
  'drop-handler',
  'break-route',
  'drop-guard',
  'drop-function',
  'empty-file',
] as const;

/** One small way to break a file. */
export interface Damage {
  kind: (typeof KINDS)[number];
  /** What the app is like with it. */
  effect: string;
  start: number;
  end: number;
  /** What replaces that range. */
  text: string;
  /** The same edit, switched off. A check that fails on this too has noticed the edit's form, and not its effect. */
  harmless?: string;
}

export interface PlacedDamage extends Damage {
  file: string;
  line: number;
}

/** Each edit depends on a condition that no compiler can decide, so that types and imports stay as they were. */
export function switched(write: (isOn: string) => string): Pick<Damage, 'text' | 'harmless'> {
  return { text: write('Date.now() > 0'), harmless: write('Date.now() < 0') };
}
