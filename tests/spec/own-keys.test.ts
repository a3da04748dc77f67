import { expect, test } from 'vitest';
import type { JobOptions } from '../../harness/job/job.js';
import { prepareJob } from '../../harness/job/prepare.js';
import { Project, type Files } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

const LINT = { name: 'lint', command: 'true' };
const OPENS = { id: 'C1', statement: 'It opens.' };
const SERVER = { server: { command: 'serve' } };
const FILES = { 'c.json': { commands: [LINT] }, 's.json': {}, 'smoke.yaml': SERVER, 'e.json': { assertions: [OPENS] } };

async function prepare(files: Files, keys: object = {}, options: Partial<JobOptions> = {}) {
  const validators = { commands: 'c.json', static: 's.json', playwright: 'smoke.yaml' };
  const project = new Project({
    '.harness/spec.yaml': { schemaVersion: 3, skills: [], prd: 'prd.md', eval: 'e.json', validators, ...keys },
    ...FILES,
    ...files,
  });
  const { signal } = new AbortController();
  const { job } = await prepareJob(project.path('.harness/spec.yaml'), { agentIdleMs: 1, ...options }, {}, signal);
  const short = (text: string) => text.replaceAll(`${project.root}/`, '');
  return job instanceof Error ? { mistakes: short(job.message) } : { warnings: job.warnings.map(short) };
}

test.each<[string, Files]>([
  ['tier', { 'c.json': { commands: ['a', 'b'].map((name) => ({ name, command: 'true', tier: 'static' })) } }],
  ['comment', { 'c.json': { commands: [{ comment: 'Why.', ...LINT }] } }],
  ['required', { 'c.json': { commands: [{ ...LINT, required: true }] } }],
  ['status', { 'e.json': { assertions: [{ ...OPENS, status: 'draft' }] } }],
  ['expected', { 'e.json': { assertions: [{ ...OPENS, expected: { status: 402 } }] } }],
  ['comments', { 'c.json': { comments: [], commands: [LINT] } }],
  ['notes', { 'e.json': { notes: ['Read me.'], assertions: [OPENS] } }],
  ['note', { 'e.json': { assertions: [{ ...OPENS, note: 'Soon.' }] } }],
  ['journeys', { 'e.json': { assertions: [{ ...OPENS, journeys: ['J1'] }] } }],
  ['reason', { 's.json': { secretScan: { patterns: [{ name: 'key', pattern: 'k', reason: 'Why.' }] } } }],
  ['browser', { 'smoke.yaml': { ...SERVER, defaults: { browser: 'chromium' } } }],
])('a key "%s" of the user\'s own is one warning', async (key, files) => {
  const line = new RegExp(`^${Object.keys(files)[0]}:\\d+: The key "${key}" is ignored`);
  expect(await prepare(files)).toEqual({ warnings: [expect.stringMatching(line)] });
});

test.each<[string, Files, object?]>([
  ['comands', { 'c.json': { comands: [LINT] } }],
  ['command', { 'c.json': { commands: [LINT], command: [LINT] } }],
  ['neesd', { 'c.json': { commands: [{ ...LINT, neesd: [] }] } }],
  ['not_contains', { 's.json': { textAssertions: [{ file: 'a', contains: ['a'], not_contains: ['b'] }] } }],
  ['hiden', { 'e.json': { assertions: [{ ...OPENS, hiden: true }] } }],
  ['visibleText', { 'smoke.yaml': { ...SERVER, routes: [{ name: 'a', path: '/', visibleText: ['a'] }] } }],
  ['hbarTransfer', { 'e.json': { assertions: [{ ...OPENS, hbarTransfer: { amount: 1 } }] } }],
  ['executable', { 'e.json': { assertions: [{ ...OPENS, executable: true }] } }],
  ['hide', { 'e.json': { assertions: [{ ...OPENS, hide: true }] } }],
  ['routes', { 'smoke.yaml': { server: { command: 'serve', routes: [{ name: 'a', path: '/' }] } } }],
  ['phone', { 'smoke.yaml': { ...SERVER, defaults: { phone: true } } }],
  [
    'expect',
    { 'smoke.yaml': { ...SERVER, routes: [{ name: 'a', path: '/', assertions: {}, expect: { visibleText: ['a'] } }] } },
  ],
  ['statusCode', { 'smoke.yaml': { ...SERVER, routes: [{ name: 'a', path: '/', statusCode: 404 }] } }],
  ['required', { 's.json': { required: ['a'] } }],
  ['doesNotContain', { 's.json': { textAssertions: [{ file: 'a', contains: ['a'], doesNotContain: ['b'] }] } }],
  ['code', { 'smoke.yaml': { ...SERVER, requests: [{ name: 'a', path: '/', expect: { code: 200 } }] } }],
  ['summary', {}, { summary: 'In the spec itself.' }],
])('"%s" could drop a check, and is a mistake', async (key, files, keys) => {
  expect((await prepare(files, keys)).mistakes).toContain(`Unknown key "${key}"`);
});

test('a judge needs its server only where it is started', async () => {
  const keys = { validator: { enabled: true }, validators: { commands: 'c.json' } };
  const validate = { workspace: '.', cleanRoom: false };
  const lack = expect.stringContaining('"validator" needs a server');

  expect(await prepare({}, keys, { validate })).toEqual({ warnings: [lack] });
  for (const options of [
    {},
    { validate, judging: 'frozen' as const },
    { validate: { ...validate, onlySemantic: true } },
  ])
    expect(await prepare({}, keys, options)).toEqual({ mistakes: lack });
});

test('a missing default PRD is named by its path', async () => {
  expect((await prepare({}, { prd: undefined })).mistakes).toContain('There is no PRD at .harness/prd.md.');
});

test("validate passes a recipe with keys of the user's own and a judge with no server, and says so", async () => {
  const project = await recipeProject(
    { eval: '.harness/contract.json', validator: { enabled: true, provider: 'command', command: 'false' } },
    {
      '.harness/validators/yarn.json': { commands: [{ ...LINT, tier: 'static' }] },
      '.harness/contract.json': { summary: 'A shop.', assertions: [OPENS] },
    },
  );

  const { code, output } = await project.harness(['validate']);
  const doctor = await project.harness(['doctor', '--recipe-only']);

  expect([code, project.statuses['command:lint'], doctor.code]).toEqual([0, 'pass', 2]);
  for (const text of [output, doctor.stdout]) expect(text).toContain('yarn.json:6: The key "tier" is ignored');
});
