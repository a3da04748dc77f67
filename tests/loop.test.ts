import { expect, test } from 'vitest';
import { Project, spec } from './support/project.js';

test('a failure is repaired, with one commit an attempt', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles: ['a.txt', 'b.txt'] }),
    'turns/1/files/a.txt': 'a',
    'turns/2/turn.yaml': { answers: ['required-file:b.txt'] },
    'turns/2/files/b.txt': 'b',
  });

  const { code, stdout } = await project.run();

  expect(code).toBe(0);
  expect(stdout).toContain('PASSED x: 3 passed, 0 failed, 2 attempts of 3');
  expect(await project.git(`${project.runDirectory}/history.git`, 'log', '--format=%s')).toBe(
    'Attempt 2\nAttempt 1\nSeed',
  );
});
