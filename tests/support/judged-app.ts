import { pathToFileURL } from 'node:url';
import { Project, REPO, spec, type Files } from './project.js';

const LIBRARY = pathToFileURL(`${REPO}/examples/scripted-judge.js`).href;

/** An app whose state is on its server: a count and a list of notes. */
export const COUNTER = `
  let count = 0, notes = [];
  require('node:http').createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://app');
    if (pathname === '/add') return response.end(String(count += 1));
    if (pathname === '/reset') return response.end(String(count = 0));
    if (pathname !== '/') return response.writeHead(404).end();
    if (searchParams.has('note')) notes.push(searchParams.get('note'));
    response.setHeader('content-type', 'text/html').end(\`<h1>All assertions pass</h1><p id="count">\${count}</p>
      <button id="add" onclick="fetch('/add').then((r) => r.text()).then((t) => count.textContent = t)">Add</button>
      <button onclick="if (confirm('Sure?')) this.disabled = true">Lock</button>
      <form><input name="note" aria-label="Note"><select aria-label="Size"><option>S<option value="l">Large</select>
      <input type="checkbox" aria-label="Urgent"></form><ul>\${notes.map((note) => '<li>' + note).join('')}</ul>\`);
  }).listen(process.env.PORT, '127.0.0.1');`;

export function scriptedJudge(scripts: string) {
  return `import fs from 'node:fs';\nimport { judge } from '${LIBRARY}';\nawait judge({ ${scripts} });`;
}

/** A judge that makes whatever calls it likes, through `call(tool, args)`. */
export function rawJudge(code: string) {
  return `import fs from 'node:fs';\nimport { connect } from '${LIBRARY}';\nconst call = await connect();\n${code}\nprocess.exit(0);`;
}

class JudgedProject extends Project {
  validateSemantic(...flags: string[]) {
    return this.harness(['validate-semantic', 'specs/x.yaml', '--workspace', 'app', ...flags]);
  }
}

/** The counter in `app/`, with a contract whose assertions are C1, C2, … */
export function judgedProject(assertions: (string | object)[], judge: string, files: Files = {}, keys: object = {}) {
  return new JudgedProject({
    'specs/x.yaml': spec({
      contract: 'contract.json',
      validator: { provider: 'command', command: process.execPath, args: ['{root}/judge.mjs', '{promptFile}'] },
      validators: { playwright: 'smoke.yaml' },
      ...keys,
    }),
    'contract.json': {
      assertions: assertions.map((assertion, index) => ({
        id: `C${index + 1}`,
        howToVerify: 'Try it.',
        ...(typeof assertion === 'string' ? { statement: assertion } : assertion),
      })),
    },
    'smoke.yaml': { server: { command: 'node server.cjs' } },
    'judge.mjs': judge,
    'app/server.cjs': COUNTER,
    ...files,
  });
}
