// Installs the package outside the checkout, as a user would, and runs its main job beside a user's own test.
//   node scripts/prove-package.js [--from pack|git] [--vitest 4|5] [--node PATH]
// With neither --from nor --vitest it tries all four. Its last line has the counts.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

const REPO = fileURLToPath(new URL('..', import.meta.url));
const NODE_FOR_VITEST = { 4: 20, 5: 22 };
const SHIPPED = ['LICENSE', 'skills-index.json', 'prompts', 'schemas', 'skills', 'templates'];

const text = { type: 'string' };
const { values } = parseArgs({ options: { from: text, vitest: text, node: text } });
const scratch = fs.mkdtempSync(path.join(tmpdir(), 'vh-package-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

function run(cwd, [program, ...args], env = process.env) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  assert.equal(status, 0, `\`${program} ${args.join(' ')}\` failed.\n${error ?? stdout + stderr}`);
  return stdout;
}

/** The one that was named, this one, or one from conda-forge, which is kept in .agents. */
function nodeOf(major) {
  if (values.node) return path.resolve(values.node);
  if (parseInt(process.versions.node) === major) return process.execPath;
  const prefix = path.join(REPO, '.agents', `node-${major}`);
  const create = ['micromamba', 'create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
  if (!fs.existsSync(path.join(prefix, 'bin/node'))) run(REPO, [...create, `nodejs=${major}`]);
  return path.join(prefix, 'bin/node');
}

const SOURCES = {
  pack: () => path.join(scratch, run(REPO, ['npm', 'pack', '--pack-destination', scratch]).trim().split('\n').at(-1)),
  git: () => `git+${pathToFileURL(REPO)}#${run(REPO, ['git', 'rev-parse', 'HEAD']).trim()}`,
};

const USERS_FILES = {
  'package.json': '{ "private": true, "type": "module" }',
  'vitest.config.ts': `import { defineConfig } from 'vitest/config';\n\nexport default defineConfig({ test: { globals: false } });\n`,
  'own.test.ts': `import { expect, test } from 'vitest';\n\ntest('their own', () => expect(1 + 1).toBe(2));\n`,
  'consumer.ts': `import { run, type Report } from 'vitest-harness';

const result = await run({ spec: 'specs/shop.yaml' });
export const report: Report = result.report;
export const passed: boolean = result.ok || result.error.kind === 'cancelled';
// @ts-expect-error The options are typed.
await run({ spec: 1 });
// @ts-expect-error So is the report.
export const attempts: string = report.attempts;
`,
};

function prove(source, vitest, node) {
  const project = fs.mkdtempSync(path.join(scratch, 'project-'));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_registry)|HARNESS_(?!CHROMIUM))/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), PATH: `${path.dirname(node)}:${process.env.PATH}` };
  const inProject = (...argv) => run(project, argv, env);
  const installed = (...parts) => path.join(project, 'node_modules', ...parts);
  for (const [file, content] of Object.entries(USERS_FILES)) fs.writeFileSync(path.join(project, file), content);
  const packages = [source, `vitest@${vitest}`, `@types/node@${NODE_FOR_VITEST[vitest]}`];
  inProject('npm', 'install', '-D', '--prefer-offline', '--no-audit', '--no-fund', ...packages);

  for (const scope of ['@hashgraph', '@hiero-ledger'])
    assert(!fs.existsSync(installed(scope)), `${scope} was installed.`);
  for (const file of run(REPO, ['git', 'ls-files', '-z', ...SHIPPED]).split('\0'))
    assert(fs.existsSync(installed('vitest-harness', file)), `The package lacks ${file}.`);
  inProject(node, '-e', "require('vitest-harness/schemas/spec.json')");

  inProject(installed('.bin/harness'), 'init', 'shop');
  const compiler = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  inProject(path.join(REPO, 'node_modules/.bin/tsc'), ...compiler, 'consumer.ts', 'vitest.config.ts');

  inProject(installed('.bin/vitest'), 'run', '--reporter=default', '--reporter=json', '--outputFile.json=results.json');
  const { testResults } = JSON.parse(fs.readFileSync(path.join(project, 'results.json'), 'utf8'));
  const passed = testResults.flatMap((file) => file.assertionResults).filter(({ status }) => status === 'passed');
  for (const wanted of ['their own', 'playwright:route:home:accessibility', 'harness:clean-room'])
    assert(
      passed.some(({ title }) => title === wanted),
      `The test "${wanted}" did not pass.`,
    );
  return `${inProject(installed('.bin/vitest'), '--version').trim()}, ${passed.length} tests`;
}

const counts = { passed: 0, failed: 0 };
for (const from of values.from ? [values.from] : Object.keys(SOURCES)) {
  let source;
  for (const vitest of values.vitest ? [values.vitest] : Object.keys(NODE_FOR_VITEST)) {
    try {
      assert(from in SOURCES && vitest in NODE_FOR_VITEST, '--from takes pack or git, and --vitest 4 or 5.');
      console.log(`ok: from ${from}, ${prove((source ??= SOURCES[from]()), vitest, nodeOf(NODE_FOR_VITEST[vitest]))}`);
      counts.passed++;
    } catch (error) {
      console.log(`FAILED: from ${from}, Vitest ${vitest}: ${error.message}`);
      counts.failed++;
    }
  }
}
console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exitCode = Number(counts.failed > 0);
