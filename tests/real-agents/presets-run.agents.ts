import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { inOrder, startModelServer, TOKENS, type Script } from '../support/model-server/index.js';
import { Project, spec } from '../support/project.js';
import { DUMMY_KEY, REAL_AGENTS, realAgent } from '../support/real-agents.js';

const REPAIR_MODELS = {
  claude: 'claude-haiku-4-5',
  codex: 'scripted-small',
  gemini: 'gemini-2.5-flash-lite',
  opencode: 'scripted/second',
  opencode2: 'scripted/second',
};

/** It forgets b.txt, and writes it only when a resumed conversation names it as missing. */
const forgetful: Script = (talk) =>
  talk.earlierTurns > 0 && talk.prompt.includes('b.txt')
    ? inOrder(talk, { shell: 'echo b > b.txt' })
    : inOrder(talk, { write: 'a.txt', content: 'a' }, { shell: 'env' });

function tokens(calls: number) {
  return {
    inputTokens: calls * TOKENS.input,
    cachedTokens: calls * TOKENS.cached,
    outputTokens: calls * TOKENS.output,
  };
}

function projectWith(generator: object) {
  return new Project({ 'specs/x.yaml': spec({ generator, requiredFiles: ['a.txt', 'b.txt'] }) });
}

describe.each(REAL_AGENTS)('harness run with %s', (name) => {
  test('goes through a failure and a resumed repair to green, with the right counts', async () => {
    const { url, requests } = await startModelServer(forgetful);
    const generator = { ...realAgent(name, url), repairModel: REPAIR_MODELS[name] };
    const project = projectWith(generator);

    const { code, output } = await project.run();

    expect(code, output).toBe(0);
    const [first, second] = [generator.model, generator.repairModel].map((model) => path.basename(model));
    expect(requests.map(({ model }) => model)).toEqual([first, first, first, second, second]);
    expect(project.report).toMatchObject({
      attempts: 2,
      usage: tokens(5),
      history: [{ usage: tokens(3) }, { usage: tokens(2) }],
    });
    expect(project.artifact('logs/generator-attempt-1.log')).not.toContain(DUMMY_KEY);
  });

  test('aborts on a 401 within seconds, with no attempt spent', async () => {
    const { url } = await startModelServer(() => ({ status: 401 }));
    const project = projectWith(realAgent(name, url));
    const startedAt = performance.now();

    const { code, output } = await project.run();

    expect({ code, attempts: project.report.attempts }, output).toEqual({ code: 3, attempts: 0 });
    expect(output).toContain('is not logged in');
    expect(performance.now() - startedAt).toBeLessThan(45_000);
  });

  // The test's Gemini keeps its settings and conversations in a folder that this sandbox leaves read-only.
  test.skipIf(name === 'gemini' || !which.sync('bwrap', { nothrow: true }))('repairs in the sandbox too', async () => {
    const { url } = await startModelServer(forgetful);
    const project = projectWith({ ...realAgent(name, url), sandbox: true });

    const { code, output } = await project.run();

    expect(code, output).toBe(0);
    expect(project.report).toMatchObject({ attempts: 2, usage: tokens(5) });
    expect(fs.readdirSync(project.env.HOME!)).toEqual([]);
  });
});
