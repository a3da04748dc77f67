import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Project, spec } from '../support/project.js';

test(
  'skills are fetched once, work offline afterwards, and are vendored but never committed',
  { tags: 'slow' },
  async () => {
    const project = new Project({
      'specs/x.yaml': spec({
        requiredFiles: ['seed.txt'],
        skills: ['hedera-token-service', 'quality-gates', './my/style/SKILL.md'],
      }),
      'skills-index.json': {
        skills: [{ name: 'quality-gates', path: './gates/SKILL.md' }],
      },
      'remote/plugins/native-services-js/skills/hedera-token-service/SKILL.md': 'tokens',
      'remote/plugins/native-services-js/skills/hedera-token-service/references/fees.md': 'fees',
      'gates/SKILL.md': 'my own gates',
      'my/style/SKILL.md': 'style',
    });
    fs.symlinkSync(
      project.path('prd.md'),
      project.path('remote/plugins/native-services-js/skills/hedera-token-service/references/link'),
    );
    for (const args of [
      ['init', '-b', 'v1'],
      ['add', '-A'],
      ['commit', '-m', 'skills'],
    ])
      await project.git('remote', ...args);

    const env = { HARNESS_SKILLS_REPO: 'remote', HARNESS_SKILLS_REF: 'v1' };
    expect((await project.run(env)).code).toBe(0);
    fs.rmSync(project.path('remote'), { recursive: true });
    expect((await project.run(env)).code).toBe(0);

    const vendored = fs.readdirSync(project.path(project.runDirectory, 'workspace/.harness-skills'), {
      recursive: true,
      withFileTypes: true,
    });
    expect(
      vendored
        .filter((entry) => !entry.isDirectory())
        .map((file) => project.read(file.parentPath, file.name))
        .toSorted(),
    ).toEqual(['fees', 'my own gates', 'style', 'tokens']);
    expect(project.artifact('prompts/generator-attempt-1.txt')).toContain(
      '.harness-skills/hedera-token-service/SKILL.md',
    );
    expect(await project.git(`${project.runDirectory}/history.git`, 'ls-tree', '--name-only', 'main')).toBe(
      'seed.txt\nwork.txt',
    );
  },
);

test('an unknown skill fails at once, with the known ones', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles: ['a'], skills: ['hedera-tokens-service', './gone/SKILL.md'] }),
  });

  const { code, stderr } = await project.run();

  expect({ code, hasRuns: project.exists('runs') }).toEqual({ code: 2, hasRuns: false });
  expect(stderr).toMatch(/Did you mean "hedera-token-service"\?.*hedera-consensus-service/);
  expect(stderr).toContain('gone/SKILL.md does not exist');
});
