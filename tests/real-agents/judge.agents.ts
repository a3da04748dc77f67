import { expect, test } from 'vitest';
import { COUNTER, judgedProject } from '../support/judged-app.js';
import { startModelServer } from '../support/model-server/index.js';
import { inOrder } from '../support/model-server/script.js';
import { REAL_AGENTS, realAgent } from '../support/real-agents.js';

test.each(REAL_AGENTS)('%s judges the live app through MCP, and decides from what it sees', async (agent) => {
  let stalls = 0;
  const model = await startModelServer((conversation) => {
    // OpenCode 2 may call the model before it has connected to the server. This model waits; a real one might not.
    if (conversation.toolResults.length === 0) stalls = 0;
    if (conversation.tools.join() === 'skill') {
      stalls++;
      return { tool: 'skill', input: { name: 'none' } };
    }
    const held = conversation.toolResults.some((result) => result.includes('HELD'));
    return inOrder(
      { ...conversation, toolResults: conversation.toolResults.slice(stalls) },
      { mcp: 'start_assertion', input: { id: 'C1', steps: [{ do: 'browser_navigate', url: '/' }] } },
      {
        mcp: 'run_steps',
        input: {
          steps: [
            { do: 'remember_number', name: 'count', target: '#count' },
            { do: 'browser_click', target: '#add' },
            { do: 'verify_number_change', name: 'count', target: '#count', by: 1 },
          ],
        },
      },
      {
        mcp: 'give_verdict',
        input: { id: 'C1', passed: held, evidence: held ? 'It rose by one.' : 'It did not rise by one.' },
      },
    );
  });
  const turns = {
    'turns/1/files/server.cjs': COUNTER.replace('count += 1', 'count += 2'),
    'turns/2/files/server.cjs': COUNTER,
  };
  const project = judgedProject(['Add raises the count by one.'], '', turns, {
    validator: realAgent(agent, model.url),
  });

  const { code, output } = await project.run();

  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([['semantic:C1'], []]);
  expect(project.report.semanticValidation.assertions).toMatchObject([
    { basis: 'verified', recording: { state: 'kept' } },
  ]);
  expect(project.report.usage.inputTokens).toBeGreaterThan(0);
  expect(await project.git(`${project.runDirectory}/workspace`, 'status', '--short')).toBe('');
});
