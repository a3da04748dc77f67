import { Abort, messageOf } from '../../system/abort.js';

export interface Diagnosis {
  subject: string;
  /** `mistake` is in the user's files, and `missing` on this machine. A `warning` stops no run. */
  state: 'ok' | 'warning' | 'mistake' | 'missing';
  /** What was found, and for a problem its remedy. */
  message: string;
}

/** Runs one of the run's own probes, whose abort has the cause and the remedy. */
export async function diagnose(subject: string, probe: () => Promise<string> | string): Promise<Diagnosis> {
  try {
    return { subject, state: 'ok', message: await probe() };
  } catch (error) {
    const code = error instanceof Abort ? error.code : undefined;
    if (code === 'cancelled') throw error;
    return { subject, state: code === 'bad-spec' ? 'mistake' : 'missing', message: messageOf(error) };
  }
}

export function asWarning(diagnosis: Diagnosis): Diagnosis {
  return diagnosis.state === 'ok' ? diagnosis : { ...diagnosis, state: 'warning' };
}
