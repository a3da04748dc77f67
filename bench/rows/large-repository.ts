import { createHash } from 'node:crypto';
import type { Figure, Row } from '../figure.js';
import { GIT } from '../project.js';

const FILES = 50_000;
const CHANGE = 'echo "export const done = true;" >> src/0/0.ts';

/** About 1 KB, and unlike any other file, so that git can store none of them for free. */
function source(index: number): string {
  const line = (number: number): string => {
    const name = createHash('sha1').update(`${index} ${number}`).digest('hex').slice(0, 8);
    return `export const value_${name} = compute(${number}, options);\n`;
  };
  return Array.from({ length: 20 }, (_, number) => line(number)).join('');
}

export const largeRepositoryRow: Row = {
  name: 'repository',
  async measure(project): Promise<Figure[]> {
    const megabytes = async (folder: string): Promise<number> =>
      parseInt((await project.time(['du', '-sk', folder])).stdout) / 1024;
    for (let index = 0; index < FILES; index++) project.write({ [`src/${index % 500}/${index}.ts`]: source(index) });
    // Packed, as a clone is. Neither side pays for what was written before it.
    await project.shell(
      `git init -q -b main; git add .; ${GIT} commit -qm Start; git repack -adq; git status -s; sync`,
    );

    const checkOut = (folder: string): string => `git worktree add -q --detach ../${folder}`;
    const { ms: reference } = await project.shell(
      `${checkOut('one')}; (cd ../one; ${CHANGE}; git add -A; ${GIT} commit -qm Change); ${checkOut('two')}`,
    );
    await project.shell('sync');
    const flags = ['--task', 'Add a line.', '--run-cmd', CHANGE, '--verify-cmd', 'grep -q done src/0/0.ts'];
    const value = await project.harness(['run', ...flags]);
    const work = `A one-line task in ${FILES.toLocaleString('en')} files`;
    const [run, checkout] = [await megabytes('.harness/runs'), await megabytes('../two')];
    return [
      { work: `${work}, against git's two checkouts and a commit`, value, reference, unit: 'ms', target: 2.5 },
      { work: `${work}: disk, against one checkout`, value: run, reference: checkout, unit: 'MB', target: 1.2 },
    ];
  },
};
