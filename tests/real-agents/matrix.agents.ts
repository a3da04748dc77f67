import fs from 'node:fs';
import { expect, test } from 'vitest';
import { inOrder, startModelServer, TOKENS } from '../support/model-server/index.js';
import { Project, spec } from '../support/project.js';
import { realAgent } from '../support/real-agents.js';

test('Claude Code and Codex, 10 trials each, side by side', async () => {
  const { url } = await startModelServer((talk) => inOrder(talk, { shell: 'echo a > a.txt' }));
  const agents = {
    claude: { ...realAgent('claude', url), isolate: true },
    codex: { ...realAgent('codex', url), isolate: true },
  };
  const project = new Project({ 'specs/x.yaml': spec({ trials: 10, matrix: { agents }, requiredFiles: ['a.txt'] }) });

  const { code, output } = await project.vitest(['run', 'specs/x']);

  expect(code, output).toBe(0);
  const tokens = { mean: 2 * (TOKENS.input + TOKENS.output) };
  expect(JSON.parse(project.artifact('summary.json')).cells).toMatchObject([
    { name: 'claude', passed: 10, tokens, models: ['claude-sonnet-4-5'] },
    { name: 'codex', passed: 10, tokens, models: [], modelsAsked: ['scripted-model'] },
  ]);
  expect(fs.readdirSync(project.env.TMPDIR!).filter((name) => name.startsWith('harness-'))).toEqual([]);
}, 900_000);
