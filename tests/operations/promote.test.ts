/** @module-tag slow */
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { skillFaults } from '../../harness/spec/lint/skill-faults.js';
import { exampleProject } from '../support/example.js';
import { Project, REPO, shellAgent, spec } from '../support/project.js';

test('the example skill is repaired, and what passed is promoted without overwriting anything', async () => {
  const project = exampleProject();
  project.write({ 'examples/changelog-skill/turns/1/files/GENERATION_NOTES.md': 'notes' });
  const { code, output } = await project.harness(['run', 'specs/changelog-skill.yaml']);
  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([['output-policy', 'skill'], []]);
  project.write({ [`${project.runDirectory}/workspace/SKILL.md`]: 'edited since', 'out/taken/mine.txt': 'mine' });
  const promote = (...args: string[]) => project.harness(['promote', 'latest', ...args]);

  expect((await promote('out/writing-changelogs')).code).toBe(0);
  expect(fs.readdirSync(project.path('out/writing-changelogs'))).toEqual(['SKILL.md', 'references']);
  expect(skillFaults(project.path('out/writing-changelogs'))).toEqual([]);

  expect(await promote('out/taken')).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });
  expect(await promote('runs', '--force')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('never replaced'),
  });
  expect(project.read('out/taken/mine.txt')).toBe('mine');
  expect(await promote('out/taken', '--force')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('rename it'),
  });
  expect(fs.readdirSync(project.path('out/taken'))).toEqual(['SKILL.md', 'references']);
  expect(fs.readdirSync(project.path('out'))).toEqual(['taken', 'writing-changelogs']);
});

test('a result that breaks the output policy fails, and is not promoted', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      maxAttempts: 1,
      generator: shellAgent(
        'seq 100 > big; ln -s seed.txt near; ln -s ../workspace/seed.txt back; ln -s "$PWD/big" far',
      ),
      output: { maxFiles: 4, maxBytes: 300, maxFileBytes: 250 },
    }),
  });

  expect((await project.run()).code).toBe(1);

  expect(project.evidence('output-policy').split('\n').slice(1)).toEqual([
    'There are 5 files; the limit is 4.',
    expect.stringMatching(/^The files have \d+ bytes; the limit is 300/),
    'back is a symbolic link that does not stay inside the result.',
    'big has 292 bytes; the limit is 250.',
    'far is a symbolic link that does not stay inside the result.',
  ]);
  expect(await project.harness(['promote', 'latest', 'out'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ended as "failed"'),
  });
  expect(project.exists('out')).toBe(false);
});

test('clean removes what a killed promote left, and puts back the folder that it had moved away', async () => {
  const project = new Project({ 'out/taken/mine.txt': 'mine', 'runs/.removing-old/events.jsonl': '' });
  // The process stops in the middle of its work, or else right after its first rename.
  const script = `
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    const { publishFolder } = await import(process.argv[1]);
    const stop = () => { fs.writeFileSync('stopped-' + process.pid, ''); process.kill(process.pid, 'SIGSTOP'); };
    await publishFolder(process.argv[2], true, process.env, async (folder) => {
      fs.mkdirSync(folder);
      if (!fs.existsSync(process.argv[2])) stop();
      const { renameSync } = fs;
      fs.renameSync = (...names) => (renameSync(...names), stop());
      syncBuiltinESMExports();
    });`;
  const module = `${REPO}/dist/harness/workspace/promote.js`;
  const started = ['out/fresh', 'out/taken'].map((place) =>
    project.start([process.execPath, '--input-type=module', '-e', script, module, project.path(place)]),
  );
  const killAll = () => Promise.all(started.map(({ child, done }) => (child.kill('SIGKILL'), done)));
  onTestFinished(async () => void (await killAll()));
  await expect
    .poll(() => started.every(({ child }) => project.exists(`stopped-${child.pid}`)), { timeout: 60_000 })
    .toBe(true);
  const staged = Array(2).fill(expect.stringMatching(/^.harness-promote-/));

  expect((await project.harness(['clean'])).stdout).toContain(
    'runs/.removing-old, which a killed command left, was removed',
  );
  expect(fs.readdirSync(project.path('out'))).toEqual(staged);
  await killAll();
  expect((await project.harness(['clean', '--dry-run'])).stdout).toMatch(/out.\.harness-promote-.* would be removed/);
  expect(fs.readdirSync(project.path('out'))).toEqual(staged);
  expect((await project.harness(['clean'])).code).toBe(0);

  expect(fs.readdirSync(project.path('out'), { recursive: true })).toEqual(['taken', 'taken/mine.txt']);
  expect(fs.readdirSync(project.path('runs'))).toEqual([]);
});

const HEAD = 'name: demo\ndescription: Shows.';
const BODY = 'See [it](./references/a%20b.md#top).';

test.each([
  [HEAD, BODY, undefined],
  [
    `${HEAD}\r\nmetadata: { version: "1" }\r\nallowed-tools: Read`,
    '[it][a]\r\n\r\n[a]: <references/a b.md>',
    undefined,
  ],
  ['name: other\ndescription: Shows.', BODY, 'must be "demo"'],
  ['name: de--mo\ndescription: Shows.', BODY, 'single hyphens'],
  ['name: demo', BODY, 'no "description"'],
  [`name: demo\ndescription: ${'x'.repeat(1025)}`, BODY, 'the limit is 1024'],
  ['name: demo\ndescription: Use: always', BODY, 'not valid YAML'],
  [`${HEAD}\nversion: 1`, BODY, 'unknown key "version"'],
  [`${HEAD}\nmetadata: { version: 1 }`, BODY, 'Quote a number'],
  [HEAD, `\`\`\`\n${BODY}\n\`\`\``, 'no Markdown link to references/a b.md'],
  [HEAD, `${BODY} [gone](scripts/run.sh)`, 'scripts/run.sh, which is not in the skill'],
  [HEAD, `${'line\n'.repeat(500)}${BODY}`, 'the limit is 500'],
])('skill %#', (head, body, fault) => {
  const project = new Project({ 'demo/SKILL.md': `\uFEFF---\n${head}\n---\n${body}\n`, 'demo/references/a b.md': '' });
  const faults = skillFaults(project.path('demo'));
  expect(faults).toEqual(fault ? expect.arrayContaining([expect.stringContaining(fault)]) : []);
  expect(skillFaults(project.path('demo'), { maxFiles: 1 })).toContain('The skill has 2 files; the limit is 1.');
});
