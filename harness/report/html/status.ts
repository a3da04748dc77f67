import type { Outcome } from '../../model/check.js';
import type { Tone } from './page.js';

export const STATUS_STYLES: Record<Outcome['status'], { tone: Tone; sign: string; word: string }> = {
  pass: { tone: 'good', sign: '✓', word: 'passed' },
  fail: { tone: 'bad', sign: '✕', word: 'failed' },
  flaky: { tone: 'warn', sign: '~', word: 'flaky' },
  advisory: { tone: 'warn', sign: '!', word: 'advisory' },
  'not-run': { tone: 'idle', sign: '–', word: 'not run' },
};

export function hasEvidence({ status, warning }: Outcome): boolean {
  return (status !== 'pass' && status !== 'not-run') || warning !== undefined;
}
