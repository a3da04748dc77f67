import { expect, test } from 'vitest';
import { Project, shellAgent, spec } from '../support/project.js';
import { webApp } from '../support/web-app.js';

const AGENT = `say() { name=$1; shift; .harness-context/check "$@" > "$HOME/$name"; echo "exit $?" >> "$HOME/$name"; }
  say red; cat .harness-context/evidence/* > "$HOME/copied"
  say unknown command:secret
  echo hello > greeting; say green; say one required-file; cp "$HOME/seen" "$HOME/seen-in-turn"`;

test('the agent runs the visible checks in its turn, and they are not the verdict', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      generator: shellAgent(AGENT),
      maxAttempts: 1,
      requiredFiles: ['greeting'],
      validators: { commands: 'commands.json', playwright: 'smoke.yaml' },
    }),
    'commands.json': {
      commands: [
        { name: 'greet', command: 'cat greeting' },
        { name: 'secret', command: 'echo secret >> "$HOME/seen"; false', hidden: true },
        { name: 'dependent', command: 'false', needs: ['secret'] },
      ],
    },
    'smoke.yaml': {
      server: { command: 'node server.cjs' },
      requests: [
        { name: 'open', path: '/open' },
        { name: 'secret', path: '/secret', hidden: true, capture: { id: 'id' } },
        { name: 'dependent', path: '/secret/{id}' },
      ],
    },
    'seed/server.cjs': webApp({}).replace(
      /\.createServer\(.*\n/,
      `.createServer(({ url }, response) => response.end(require('fs').appendFileSync(process.env.HOME + '/seen', url)))\n`,
    ),
  });
  const said = (name: string) => project.read(project.env.HOME!, name);

  const { code, output } = await project.run();

  expect(said('red'), output).toMatch(/FAIL required-file:greeting[^]*FAIL command:greet[^]*No such file[^]*exit 1/);
  expect(said('copied')).toContain('No such file');
  expect(said('unknown')).toMatch(/No check[^]*command:greet[^]*exit 1/);
  expect(said('green')).toMatch(/^4 of 4 checks pass.*\nexit 0/);
  expect(said('one')).toMatch(/^1 of 1 check pass/);
  expect(said('red') + said('green')).not.toMatch(/secret|hidden/);
  expect(said('seen-in-turn')).toBe('/open');
  expect({ code, attempts: project.report.attempts, failing: project.failing }).toEqual({
    code: 1,
    attempts: 1,
    failing: ['command:secret'],
  });
  expect(project.artifact('prompts/generator-attempt-1.txt')).toContain('.harness-context/check');
});

test('a spec can turn it off', async () => {
  const generator = shellAgent('ls .harness-context > listed');
  const project = new Project({
    'specs/x.yaml': spec({ generator, checkDuringTurn: false, requiredFiles: ['listed'] }),
  });

  expect((await project.run()).code).toBe(0);
  expect(project.artifact('workspace/listed')).toBe('prd.md\n');
  expect(project.artifact('prompts/generator-attempt-1.txt')).not.toContain('.harness-context/check');
});
