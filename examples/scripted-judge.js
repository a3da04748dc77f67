// A stand-in for a judging model. It makes real MCP calls to the harness's browser, in a fixed order, and passes an
// assertion only if every call worked and every verification held. It shows the machinery, not a model's accuracy.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

export async function connect() {
  const client = new Client({ name: 'scripted-judge', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(process.env.HARNESS_MCP_URL)));
  return async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, { timeout: 180_000 });
    const text = content.map((part) => part.text ?? '').join('\n');
    console.log(`${name} ${JSON.stringify(args)}: ${text.split('\n')[0]}`);
    return { text, ok: !isError && !text.startsWith('FAILED') };
  };
}

/** The ids that the prompt asks about. The spec passes its file as the last argument. */
export function askedIds() {
  return [...readFileSync(process.argv.at(-1), 'utf8').matchAll(/^### (.+)$/gm)].map(([, id]) => id);
}

/**
 * `scripts` has, for each id, a list of steps or a function. A function gets `use(tool, args)`, `ref(line)` and the
 * assertion's unique value, and may return more arguments for the verdict.
 */
export async function judge(scripts) {
  const call = await connect();
  for (const id of askedIds()) {
    const steps = Array.isArray(scripts[id]) ? scripts[id] : undefined;
    const started = await call('start_assertion', { id, steps });
    const unique = /Unique value: (\w+)/.exec(started.text)?.[1];
    let snapshot = '';
    const use = async (name, args) => {
      const { text, ok } = await call(name, args);
      if (!ok) throw new Error(`${name} ${JSON.stringify(args)} did not go as the assertion says.`);
      if (/^What changed/m.test(text)) snapshot = `${text.replace(/^gone .*/gm, '')}\n${snapshot}`;
      else if (text.includes('[ref=')) snapshot = text;
      return text;
    };
    const ref = (line) => {
      const found = /\[ref=(\w+)\]/.exec(snapshot.split('\n').find((candidate) => candidate.includes(line)) ?? '');
      if (!found) throw new Error(`The page has no ${line}.`);
      return found[1];
    };
    const script = steps
      ? () => started.ok || Promise.reject(new Error('A step did not go as the assertion says.'))
      : scripts[id];
    const verdict = await Promise.resolve(script({ use, ref, unique })).then(
      (more) => ({ id, passed: true, evidence: 'Every scripted verification held.', ...more }),
      (error) => ({ id, passed: false, evidence: error.message }),
    );
    let answer = await call('give_verdict', verdict);
    while (answer.text.includes('Call await_review')) answer = await call('await_review');
  }
  process.exit(0);
}
