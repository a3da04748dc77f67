import { sweepAllSigners } from '../loop/chain-steps.js';
import { EXIT_CODES } from '../report/events.js';
import { readArguments } from './arguments.js';

export async function cleanCommand(args: string[]): Promise<number> {
  readArguments(args, {}, 0);
  const sweeps = await sweepAllSigners(process.env);
  console.log(sweeps.map(({ message }) => message).join('\n') || 'No signer is left to sweep.');
  return sweeps.some(({ state }) => state === 'kept') ? EXIT_CODES.infrastructure : 0;
}
