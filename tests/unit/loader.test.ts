import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { prepareJob } from '../../harness/job/prepare.js';
import { loadFile, loadSpec } from '../../harness/spec/load.js';
import { commandsSchema } from '../../harness/spec/schemas/commands.js';
import { contractSchema } from '../../harness/spec/schemas/contract.js';
import { skillsIndexSchema } from '../../harness/spec/schemas/skills-index.js';
import { smokeSchema } from '../../harness/spec/schemas/smoke.js';
import { staticSchema } from '../../harness/spec/schemas/static.js';
import { forbiddenBy } from '../../harness/spec/parse/shell-line.js';
import { commands, Project, REPO, spec, type Files } from '../support/project.js';

const HEAD = 'prd: prd.md\nseed: { path: seed }\n';

async function prepare(files: Files) {
  const project = new Project({ 'turns/1/files/a': 'a', ...files });
  const { job, checks } = await prepareJob(
    project.path('specs/x.yaml'),
    { agentIdleMs: 1 },
    {},
    new AbortController().signal,
  );
  const mistakes = job instanceof Error ? job.message.replaceAll(`${project.root}/`, '') : '';
  return { mistakes, ids: checks.map(({ id }) => id), spec: job instanceof Error ? undefined : job.spec };
}

test('all mistakes of all files are reported at once, each with file, line and remedy', async () => {
  const { mistakes } = await prepare({
    'specs/x.yaml': [
      'prd: pdr.md',
      'seed: { path: seed }',
      'maxAtempts: 0',
      'requiredFiles: [../outside]',
      'validators:',
      '  static: static.json',
      '  comands: commands.json',
      '  playwright: smoke.yaml',
    ].join('\n'),
    'static.json': '{\n"secretScan": { "patterns": [\n{ "name": "key", "pattern": "(" }\n] }\n}',
    'commands.json':
      '{ "commands": [\n{ "name": "build", "command": "a" },\n{ "name": "build", "command": "b" },\n{ "name": "lint" }\n] }',
    'smoke.yaml': 'server:\n  command: x\n  url: https://example.com\nroutes: 5',
  });

  expect(mistakes).toMatchInlineSnapshot(`
    "The spec has 10 mistakes.

    commands.json:3: The id "command:build" already belongs to a different check, at commands.json:2.
      Rename or remove one of the two.
    commands.json:4: "commands[2].command" is missing.
      Add it.
    smoke.yaml:3: "server.url" is not an HTTP address on this machine.
      Write it as "http://localhost:{port}".
    smoke.yaml:4: "routes" has the wrong type.
      Make it a mapping of keys to values.
    specs/x.yaml:1: "prd" names the file "pdr.md", which does not exist.
      Did you mean "prd.md"?
    specs/x.yaml:3: Unknown key "maxAtempts".
      Did you mean "maxAttempts"?
    specs/x.yaml:3: "maxAttempts" is too small.
      Make it at least 1.
    specs/x.yaml:4: "requiredFiles[0]" is "../outside", which is not inside the workspace.
      Give a path from the workspace's root.
    specs/x.yaml:7: Unknown key "comands".
      Did you mean "commands"?
    static.json:3: "secretScan.patterns[0].pattern" is not a valid regular expression (Invalid regular expression: /(/m: Unterminated group).
      Use JavaScript syntax, without slashes or flags."
  `);
});

test.each([
  ['no check', HEAD, 'x.yaml:1: The spec has no check at all.'],
  ['an empty file', '', 'x.yaml:1: The file holds no keys.'],
  ['a pasted code fence', `\`\`\`yaml\n${HEAD}\`\`\``, 'Remove the Markdown code fence'],
  ['a no-break space', `name:\u00A0x\n${HEAD}`, 'Replace the no-break spaces'],
  ['bad YAML', 'name: x\nprd: a: b\n', 'x.yaml:2: Invalid YAML'],
  [
    'a repeated key',
    `${HEAD}requiredFiles: [a]\nrequiredFiles: [b]`,
    'x.yaml:4: The key "requiredFiles" appears twice.',
  ],
  ['one key in two cases', `${HEAD}requiredFiles: [a]\nRequiredFiles: [b]`, 'x.yaml:4: Unknown key "RequiredFiles".'],
  ['an unquoted glob', `${HEAD}requiredFiles:\n  - *.md`, 'Quote a value that starts with "*"'],
  ['UTF-16', Buffer.from(`\uFEFF${HEAD}`, 'utf16le'), 'Save it as UTF-8.'],
  ['a file past the size limit', `# ${'x'.repeat(1024 * 1024)}`, 'the limit is 1 MiB'],
  ['too many aliases', `x-a: &a 1\nx-b: [${'*a,'.repeat(101)}]`, 'The limit is 100 aliases'],
  [
    'aliases that multiply',
    ['x-0: &a0 [x]', ...Array.from({ length: 9 }, (_, n) => `x-${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`)].join(
      '\n',
    ),
    'The limit is 100 aliases',
  ],
  ['deep nesting', `x-a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'x.yaml:1:'],
  ['a contradiction', `${HEAD}requiredFiles: [a/b]\nforbiddenFiles: [a]`, '"a/b" is both required and forbidden'],
  [
    'a pattern that matches all',
    `${HEAD}secretScan: { patterns: [{ name: a, pattern: 'x*' }] }`,
    'matches the empty text',
  ],
  [
    'a key of another provider',
    `${HEAD}generator: { provider: replay, turns: turns, args: [a] }`,
    '"generator.args" has no meaning',
  ],
  [
    'a ref that is an option',
    'prd: prd.md\nseed: { repo: seed, ref: --upload-pack=x }',
    'is not a branch, tag or commit',
  ],
  ['no seed', 'prd: prd.md\nrequiredFiles: [a]', '"seed" is missing.'],
  ['no brief', 'seed: { path: seed }\nrequiredFiles: [a]', '"prd" is missing.'],
])('%s is refused', async (_, text, expected) => {
  expect((await prepare({ 'specs/x.yaml': text })).mistakes).toContain(expected);
});

test('a mistake is not reported twice through what it causes', async () => {
  const { mistakes } = await prepare({ 'specs/x.yaml': spec({ seed: { path: 'nowhere' }, requiredFiles: ['a'] }) });
  expect(mistakes).toContain('1 mistake.');
});

test.each([
  ['prd', { prd: ['prd.md', 'prd.md'] }],
  ['schemaVersion', { schemaVersion: 4 }],
])('a run refuses "%s" by name', async (key, keys) => {
  const { mistakes } = await prepare({ 'specs/x.yaml': spec({ requiredFiles: ['a'], ...keys }) });
  expect(mistakes).toMatch(new RegExp(`1 mistake[^]*"${key}"`));
});

test('a file as people save it reads as the clean one', async () => {
  const clean = await prepare({
    'specs/x.yaml': `${HEAD}requiredFiles: [src/a.ts, '1.10']\nvalidators: { commands: c.json }`,
    'c.json': commands({ build: 'make' }),
  });
  const saved = await prepare({
    'specs/x.yaml':
      `\uFEFF${HEAD}x-mine: 1\nRequiredFiles:\n  - .\\src\\a.ts\n  -\n  - ''\n  - 1.10\nforbiddenFiles:\n  # - a\nsecretScan:\nvalidators: { commands: c.json }`.replaceAll(
        '\n',
        '\r\n',
      ),
    'c.json':
      '\uFEFF{\r\n\t// built last\r\n\t"commands": [null, { "Name": "build", "command": "make", "timeoutMs": null },],\r\n}',
  });

  expect(clean.ids).toEqual([
    'required-file:src/a.ts',
    'required-file:1.10',
    'command:build',
    'harness:clean-room',
    'harness:original-tests',
    'harness:proof',
  ]);
  expect(saved).toMatchObject({ mistakes: '', ids: clean.ids });
});

test('one check stated in the spec and in a validator is one test', async () => {
  const secretScan = { patterns: [{ name: 'key', pattern: 'KEY=\\w+' }] };
  const { ids, mistakes } = await prepare({
    'specs/x.yaml': spec({ requiredFiles: ['a'], secretScan, validators: { static: 's.json' } }),
    's.json': { fileAssertions: { required: ['./a'] }, secretScan },
  });
  expect({ ids, mistakes }).toEqual({
    ids: ['required-file:a', 'secret-pattern:key', 'harness:clean-room', 'harness:proof'],
    mistakes: '',
  });
});

test("a spec's own command may not be one that it forbids", async () => {
  const { mistakes } = await prepare({
    'specs/x.yaml': spec({ validators: { commands: 'c.json' } }),
    'c.json': commands({ build: 'CI=1 npm run build' }, { forbiddenCommands: ['npm run'] }),
  });
  expect(mistakes).toContain('c.json:3: The command "CI=1 npm run build" matches "npm run"');
});

test.each([
  ['cd app && A="x y" npm   run build', 'npm run', true],
  ['pnpm run build', 'npm run', false],
  ['npm runner', 'npm run', false],
  ['yarn hardhat:deploy --network x', 'yarn hardhat:*', true],
  ['echo "a; docker ps"', 'docker *', false],
])('`%s` against the forbidden "%s"', (line, glob, matches) => {
  expect(forbiddenBy(line, [glob]) !== undefined).toBe(matches);
});

test('a template of the user must use known placeholders, and the one that matters', async () => {
  const { mistakes } = await prepare({
    'specs/x.yaml': spec({ requiredFiles: ['a'], prompts: { repair: 'repair.md' } }),
    'repair.md': 'Mend\n{{failure}}',
  });
  expect(mistakes).toContain('repair.md:2: Unknown placeholder {{failure}}.');
  expect(mistakes).toContain('repair.md:1: The template lacks {{failures}}.');
});

const COMPAT = path.join(REPO, 'tests/fixtures/hedera-harness');

describe("files in hedera-harness's formats", () => {
  const inFolder = (folder: string) =>
    fs.readdirSync(path.join(COMPAT, folder)).map((name) => path.join(COMPAT, folder, name));

  test('every spec loads, with its validators and contract', () => {
    const loaded = inFolder('specs').map((file) => loadSpec(file));

    expect(loaded.flatMap(({ problems }) => problems)).toEqual([]);
    expect(loaded.map(({ spec }) => [spec?.name, spec?.commands.length, spec?.smoke?.routes.length])).toEqual([
      ['catalogue', 2, undefined],
      ['library', 2, 2],
    ]);
    for (const { spec } of loaded) expect(spec?.contract?.assertions[0].id).toBe('C1');
  });

  test('the skeleton and the skills index load', () => {
    const skeleton = (name: string) => path.join(COMPAT, 'skeleton', name);
    const project = new Project({
      'specs/x.yaml': fs.readFileSync(skeleton('spec.yaml')),
      'docs/prds/my-template.md': fs.readFileSync(skeleton('prd.md')),
      'validators/my-template-static.json': fs.readFileSync(skeleton('static.json')),
      'validators/my-template-yarn.json': fs.readFileSync(skeleton('yarn.json')),
    });
    const { problems } = loadSpec(project.path('specs/x.yaml'));

    expect(loadFile(skeleton('static.json'), 'json', staticSchema, problems)?.jsonAssertions).toHaveLength(1);
    expect(loadFile(skeleton('yarn.json'), 'json', commandsSchema, problems)?.commands).toHaveLength(1);
    expect(loadFile(skeleton('playwright-smoke.yaml'), 'yaml', smokeSchema, problems)?.routes).toHaveLength(1);
    expect(
      loadFile(skeleton('acceptance-contract.json'), 'json', contractSchema({}), problems)?.assertions,
    ).toHaveLength(1);
    expect(loadFile(path.join(COMPAT, 'skills-index.json'), 'json', skillsIndexSchema, problems)?.skills).toHaveLength(
      1,
    );
    expect(problems).toEqual([]);
  });
});

test('"sendsNothing" takes an assertion off the ledger, and must name one that is on it', async () => {
  const assertions = ['C1', 'C2'].map((id) => ({ id, statement: id, executableWithTestSigner: true }));
  const withIds = (sendsNothing: string[]) =>
    prepare({
      'specs/x.yaml': spec({
        contract: 'c.json',
        validator: {},
        validators: { playwright: 's.yaml' },
        chainValidation: { network: 'simulated', sendsNothing },
      }),
      'c.json': { assertions },
      's.yaml': { server: { command: 'serve' } },
    });

  expect((await withIds(['C1'])).ids.filter((id) => id.startsWith('chain:'))).toEqual(['chain:C2']);
  expect((await withIds(['C3'])).mistakes).toContain('"sendsNothing" has "C3"');
});
