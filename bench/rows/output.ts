import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Figure, Row } from '../figure.js';
import type { BenchProject } from '../project.js';

const FLOOD = 'yes "compiled src/components/a-module.tsx in 12 ms" | head -c 1000000000; date >> turns';
const LIMIT_MB = 300;

/** The peaks of the command line's process and of the loop's, added up. */
async function peakOf(project: BenchProject, what: string, args: string[]): Promise<Figure> {
  const [hook, peaks] = ['peak.cjs', 'peaks'].map((name) => path.join(project.root, name)) as [string, string];
  project.write({
    peaks: '',
    'peak.cjs': `if (require('node:worker_threads').isMainThread) process.on('exit', () =>
      require('node:fs').appendFileSync(${JSON.stringify(peaks)}, process.resourceUsage().maxRSS + ' '));`,
  });
  const ms = await project.harness(args, { NODE_OPTIONS: `--require ${JSON.stringify(hook)}` });
  const kilobytes = readFileSync(peaks, 'utf8')
    .split(' ')
    .reduce((sum, peak) => sum + Number(peak), 0);
  const work = `1 GB from ${what}, in ${Math.round(ms / 1000)} s`;
  return { work, value: kilobytes / 1024, reference: LIMIT_MB, unit: 'MB', target: 1 };
}

export const outputRow: Row = {
  name: 'output',
  isMeasuredOnce: true,
  async measure(project): Promise<Figure[]> {
    project.write({ 'commands.json': { commands: [{ name: 'flood', command: FLOOD }] } });
    const command = project.spec('command', { validators: { commands: 'commands.json' } });
    const agent = project.spec('agent', { requiredFiles: ['README.md'] }, FLOOD);
    return [
      await peakOf(project, 'a command', ['validate', command, '--workspace', 'empty']),
      await peakOf(project, 'an agent', ['run', agent]),
    ];
  },
};
