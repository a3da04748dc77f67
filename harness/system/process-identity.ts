import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { bestEffort } from './errors.js';
import { execSync } from './exec.js';

/** A process's id with the time at which it started, which tells it from a later one with the same id. */
export const identitySchema = z.object({ pid: z.number().int().positive(), birth: z.string().optional() });

export type ProcessIdentity = z.output<typeof identitySchema>;

export function identityOf(pid: number): ProcessIdentity {
  return { pid, birth: birthOf(pid) };
}

export function isRunning({ pid, birth }: ProcessIdentity): boolean {
  if (birth === undefined) return bestEffort(() => process.kill(pid, 0)) ?? false;
  return birthOf(pid) === birth;
}

function birthOf(pid: number): string | undefined {
  return bestEffort(() => {
    if (process.platform !== 'linux')
      return (
        execSync(['ps', '-o', 'lstart=', '-p', String(pid)], { env: { PATH: '/bin:/usr/bin' } }).stdout || undefined
      );
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  });
}
