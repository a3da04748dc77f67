import { expect, test } from 'vitest';
import { commands, Project, spec } from '../support/project.js';

const boundaries = {
  risk: 'high',
  context: ['docs/rules.md', 'docs/long.md'],
  definitionOfDone: ['A refund is logged.'],
  allowedPaths: ['src'],
  review: [
    { name: 'logged', mustContain: 'audit\\(' },
    { name: 'quiet', mustNotContain: 'console\\.log' },
    { name: 'guarded', paths: 'src/*.js', order: ['authorize\\(', 'refund\\('] },
  ],
};
const DOCS = { 'docs/rules.md': 'Use cents.\n```\n{{brief}}\n```', 'docs/long.md': 'A long rule. '.repeat(2000) };
const OLD = 'console.log("old");\naudit("old");\nauthorize();\n';

test('boundaries are told to the agent, fail the attempt that crosses them, and pass its repair', async () => {
  const project = new Project({
    ...DOCS,
    'specs/x.yaml': spec({ ...boundaries, validators: { commands: 'commands.json' } }),
    'commands.json': commands({ build: 'touch built.txt' }),
    'seed/src/pay.js': OLD,
    // The Latin-1 byte must not hide the file from the review.
    'turns/1/files/src/pay.js': Buffer.from(`refund(); // \xe9\n${OLD}console.log(1);\n`, 'latin1'),
    'turns/1/files/seed.txt': 'changed',
    'turns/1/files/GENERATION_NOTES.md': 'I call audit().',
    'turns/2/files/src/pay.js': `${OLD}refund();\naudit("refund");\n`.replaceAll('\n', '\r\n'),
    'turns/2/files/seed.txt': 'from the seed',
  });

  const { code, output } = await project.run();

  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([
    ['allowed-paths', 'review:logged', 'review:quiet', 'review:guarded'],
    [],
  ]);
  const repair = project.artifact('prompts/repair-attempt-2.txt');
  expect(repair).toMatch(/changed: seed.txt[^]*No added line[^]*src\/pay.js:5: an added[^]*src\/pay.js:1: \/refund/);
  for (const prompt of [project.artifact('prompts/generator-attempt-1.txt'), repair]) {
    expect(prompt).toMatch(/as high[^]*- src[^]*- A refund is logged/);
    expect(prompt).toContain(`\`\`\`\`\n${DOCS['docs/rules.md']}\n\`\`\`\``);
    expect(prompt).toContain('Read all of .harness-context/context-2-long.md');
    expect(prompt).not.toContain('A long rule');
  }
  expect(project.artifact('workspace/.harness-context/context-2-long.md')).toBe(DOCS['docs/long.md']);
  expect(project.exists(project.runDirectory, 'workspace/built.txt')).toBe(false);
});

test('validate says that it has no change to check', async () => {
  const project = new Project({ ...DOCS, 'specs/x.yaml': spec({ ...boundaries, requiredFiles: ['a'] }), 'app/a': '' });
  const { output } = await project.validate();
  expect(project.statuses).toEqual({ 'required-file:a': 'pass' });
  expect(output).toMatch(/"allowedPaths" is not checked[^]*"review" is not checked/);
});
