import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { History } from '../../harness/workspace/history.js';
import { Project } from '../support/project.js';

test('an edit that keeps the size of a file, within the second in which it was committed, is not lost', async () => {
  const project = new Project();
  const history = new History(project.path('history.git'), project.path('app'));
  await sleep(1020 - (Date.now() % 1000));
  project.write({ 'app/sum.py': '1 - 2' });
  await history.begin(['sum.py'], 'Seed');
  project.write({ 'app/sum.py': '1 + 2' });
  await sleep(1100);

  const tree = await history.snapshot((files) => ({ files }));

  expect(await history.textAt(tree, 'sum.py')).toBe('1 + 2');
});
