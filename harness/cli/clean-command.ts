import { sweepAllSigners } from '../loop/chain-steps.js';
import { EXIT_CODES } from '../report/events.js';

export async function cleanCommand(): Promise<number> {
  const sweeps = await sweepAllSigners(process.env);
  console.log(sweeps.map(({ message }) => message).join('\n') || 'No signer is left to sweep.');
  return sweeps.some(({ state }) => state === 'kept') ? EXIT_CODES.infrastructure : 0;
}
