import { expect, test } from 'vitest';
import { clipEach } from '../../harness/loop/planner/guard-plan.js';
import { loadSpec } from '../../harness/spec/load.js';
import { otherRecordedSpecs } from '../../harness/spec/resources/recordings.js';
import { Project } from '../support/project.js';

const patch = (file: string, lines: number) => `diff --git a/${file} b/${file}\n${`-${file}\n`.repeat(lines)}`;

test('large files hide no other change from the planner', () => {
  const small = patch('login.js', 3);
  const shown = clipEach([patch('a.json', 9000), small, patch('z.json', 9000)], 2000);

  expect(shown).toEqual([expect.stringContaining('-a.json'), small, expect.stringContaining('-z.json')]);
  expect(shown.join('').length).toBeLessThanOrEqual(2000);
  expect(clipEach([small, small], 10)).toEqual([patch('login.js', 0), patch('login.js', 0)]);
});

test("an earlier plan's recordings are known to be another spec's", () => {
  const project = new Project({
    '.harness/spec.yaml': { requiredFiles: ['a'] },
    '.harness/recordings/spec/C1.recording': '',
    '.harness/recordings/guestbook/C1.recording': '',
  });

  expect(otherRecordedSpecs(loadSpec(project.path('.harness/spec.yaml')).spec!)).toEqual(['guestbook']);
});
