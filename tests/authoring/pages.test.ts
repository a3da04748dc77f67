import path from 'node:path';
import { expect, test } from 'vitest';
import { loadSpec } from '../../harness/spec/load.js';
import { skillFaults } from '../../harness/spec/lint/skill-faults.js';
import { emptyProject, NO_BROWSER } from '../support/new-user.js';
import { ALL_FLAGS, AUTHORING_PAGES, blocksOf, SKILLS, textOf } from '../support/pages.js';
import { REPO } from '../support/project.js';

test.each(SKILLS)('%s passes the skill check', (skill) => expect(skillFaults(path.join(REPO, skill))).toEqual([]));

const REFERENCE = ['docs/reference/command-line.md', 'docs/reference/spec-files.md'];

test.each([...AUTHORING_PAGES, ...REFERENCE])('every flag and key that %s names is real', (page) => {
  const text = textOf(page);
  for (const [flag] of text.matchAll(/(?<=[` ])--[a-z][a-z-]+/g)) expect(ALL_FLAGS).toContain(flag);
  const ours = ['formatVersion', 'packageManager', 'onEvent', 'evaluationPassed'];
  const keys = [...text.matchAll(/`([a-z]+[A-Z]\w*(?:\.\w+)*|(?:validators|tests|semantic|seed)\.\w+)[`:]/g)].map(
    ([, key]) => key,
  );
  for (const key of keys.filter((each) => !ours.includes(each)))
    expect(textOf('docs/reference/spec.md')).toContain(`${key}\` |`);
});

test('the specs that the pages show load', async () => {
  const project = emptyProject({
    'c.json': { assertions: [{ id: 'C5', statement: 'The wallet connects.', executableWithTestSigner: true }] },
  });
  await project.harness(['init', 'shop'], NO_BROWSER);
  const snippets = [...AUTHORING_PAGES, ...REFERENCE].flatMap((page) => blocksOf(page, 'yaml'));
  expect(snippets.length).toBeGreaterThan(2);
  for (const snippet of snippets) {
    project.write({ 'specs/shown.yaml': `${snippet}contract: c.json\n` });
    expect(loadSpec(project.path('specs/shown.yaml')).problems, snippet).toEqual([]);
  }
});
