import { RULES, VALIDATORS } from '../app.js';
import type { Figure, Row } from '../figure.js';
import { CLI } from '../project.js';
import { timeBaseline } from '../time-baseline.js';

const PAGE = 'app/src/Page5.tsx';
const BLOCK = /"decision":"block".*FAIL playwright:route:page-5/;
/** A hook that could not run exits with 0 too, and has a message. */
const RELEASE = /^\{\}$/m;

export const hookRow: Row = {
  name: 'hook',
  async measure(project): Promise<Figure[]> {
    const { wholeMs: reference } = await timeBaseline(project);
    const spec = project.spec('hook', { ...RULES, validators: VALIDATORS });
    const hook = [process.execPath, CLI, 'hook', '--agent', 'claude', spec, '--workspace', 'app'];
    async function timeStop(expected: RegExp): Promise<number> {
      const { ms, stdout } = await project.time(['/bin/sh', '-c', 'echo {} | "$@"', 'agent', ...hook], {
        CI: undefined,
      });
      if (!expected.test(stdout)) throw new Error(`The hook answered ${stdout}`);
      return ms;
    }

    await timeStop(RELEASE);
    project.replace(PAGE, 'Page 5 of the', 'Leaf 5 of the');
    const block = await timeStop(BLOCK);
    project.replace(PAGE, 'Leaf 5 of the', 'Page 5 of this');
    const release = await timeStop(RELEASE);
    return [
      { work: 'The hook after a one-file change, to a block', value: block, reference, unit: 'ms', target: 0.15 },
      { work: 'The hook after a one-file change, to a release', value: release, reference, unit: 'ms', target: 0.45 },
    ];
  },
};
