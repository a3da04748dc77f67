import { existsSync, rmSync } from 'node:fs';
import { messageOf } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { isRunning } from '../../system/process-identity.js';
import { Connection } from './connection.js';
import { keyFiles, readKeyFile, signersFolder, type SignerRecord } from './key-file.js';
import { readOperator } from './operator.js';
import { loadSdk } from './sdk.js';
import { kept, nameOf, sweep, type Sweep } from './sweep.js';

/** Sweeps the signers whose runs are over. One that a live run holds is left alone. */
export async function sweepLeftovers(
  env: Environment,
  isWanted: (record: SignerRecord) => boolean = () => true,
): Promise<Sweep[]> {
  const sweeps: Sweep[] = [];
  for (const file of keyFiles(signersFolder(env))) {
    const record = readKeyFile(file);
    if (record && !isRunning(record.owner) && isWanted(record)) sweeps.push(await sweepLeftover(file, record, env));
    if (!record && existsSync(file))
      sweeps.push({ state: 'kept', message: `${file} is not a key file that this version can read.` });
  }
  return sweeps;
}

async function sweepLeftover(file: string, record: SignerRecord, env: Environment): Promise<Sweep> {
  if (record.network.name === 'simulated') {
    rmSync(file, { force: true });
    return { state: 'gone', message: `${nameOf(record)} ended with its simulated ledger.` };
  }
  let connection: Connection | undefined;
  try {
    const operator = readOperator(record.operator, env);
    if (operator.accountId !== record.operator.accountId)
      throw new Error(
        `It was funded by ${record.operator.accountId}, which ${record.operator.accountIdEnv} does not name.`,
      );
    connection = new Connection(loadSdk(record.root), record.network, operator);
    return await sweep(connection, file, record);
  } catch (error) {
    return kept(file, record, messageOf(error));
  } finally {
    connection?.close();
  }
}
