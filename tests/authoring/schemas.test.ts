import fs from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { render, TEMPLATES } from '../../harness/authoring/init/template.js';
import { jsonSchemas } from '../../harness/authoring/json-schemas.js';
import { generatedFiles } from '../../harness/authoring/reference.js';
import { REPO } from '../support/project.js';

const ajv = new Ajv({ allowUnionTypes: true });
const validators = Object.fromEntries(jsonSchemas().map(([name, schema]) => [name, ajv.compile(schema)]));
const errorsOf = (format: string, data: unknown) => (validators[format](data) ? [] : validators[format].errors);

const FORMATS = {
  smoke: /smoke\.yaml$/,
  spec: /\.yaml$/,
  static: /static\.json$/,
  contract: /(contracts\/.*|contract)\.json$/,
  'skills-index': /skills-index\.json$/,
  commands: /\.json$/,
};

function expectValid(root: string, entries: string[], atLeast: number) {
  const files = entries
    .map((entry) => path.join(root, entry))
    .flatMap((entry) =>
      entry.endsWith('.json') ? [entry] : fs.readdirSync(entry, { recursive: true }).map((file) => `${entry}/${file}`),
    )
    .filter((file) => /\.(json|yaml)$/.test(file));
  expect(files.length).toBeGreaterThanOrEqual(atLeast);
  for (const file of files) {
    const [format] = Object.entries(FORMATS).find(([, pattern]) => pattern.test(file))!;
    expect(errorsOf(format, parse(fs.readFileSync(file, 'utf8'))), file).toEqual([]);
  }
}

test('the schemas and the reference are current: if not, `npm run generate`', () => {
  for (const [file, text] of generatedFiles()) expect(fs.readFileSync(path.join(REPO, file), 'utf8'), file).toBe(text);
});

test('every key has a type and a description', () => {
  const lacking = (schema, at: string): string[] => [
    ...Object.entries<Record<string, unknown>>(schema.properties ?? {}).flatMap(([key, field]) => [
      ...(field.description && (field.type || ['equals', 'json'].includes(key)) ? [] : [`${at}.${key}`]),
      ...lacking(field, `${at}.${key}`),
    ]),
    ...[schema.items, schema.additionalProperties].filter(Boolean).flatMap((inner) => lacking(inner, `${at}[]`)),
  ];
  expect(jsonSchemas().flatMap(([name, schema]) => lacking(schema, name))).toEqual([]);
});

test('every example is valid', () => expectValid(REPO, ['specs', 'validators', 'contracts', 'skills-index.json'], 20));

const COMPAT = path.join(REPO, 'tests/fixtures/hedera-harness');

test("files in hedera-harness's formats are valid", () => expectValid(COMPAT, ['.'], 12));

test.each(TEMPLATES)("the template %s's files are valid against the schemas that they point at", (template) => {
  const values = { name: '2048', agent: 'claude', manager: 'npm', install: 'npm install', pin: '', browser: '' };
  const files = [...render(template, values, 'lib/schemas')].filter(([file]) =>
    /^(specs|validators)\/.*(json|yaml)$/.test(file),
  );
  expect(files).toHaveLength(template === 'next' ? 4 : 5);
  for (const [file, text] of files) {
    const target = path.join(path.dirname(file), /\$schema(?:=|": ")([^"\n]+)/.exec(text)![1]);
    expect(path.dirname(target)).toBe('lib/schemas');
    expect(errorsOf(path.basename(target, '.json'), parse(text)), file).toEqual([]);
  }
});

test('the short forms are valid', () => {
  const data = { prd: 'a.md', skill: true, matrix: { agents: ['claude'] }, semantic: { reset: 'x' }, 'x-own': 1 };
  expect(errorsOf('spec', data)).toEqual([]);
});

test.each([
  ['spec', { maxAtempts: 3 }],
  ['spec', { maxAttempts: 0 }],
  ['spec', { generator: { provider: 'cloud' } }],
  ['spec', { forbiddenFiles: [{ pth: 'a' }] }],
  ['spec', { chainValidation: { network: 'mainnet' } }],
  ['static', { textAssertions: [{ file: 'a', contain: ['b'] }] }],
  ['static', { jsonAssertions: [{ file: 'a', path: 'b' }] }],
  ['commands', { commands: [{ name: 'a', command: 'b', source: {} }] }],
  ['smoke', { server: { command: 'a' }, routes: [{ name: 'a', path: '/', assertion: {} }] }],
  ['smoke', { routes: [] }],
  ['contract', { assertions: [{ id: 'C1', statement: 'a', severty: 'minor' }] }],
])('the %s %j is not valid', (format, data) => expect(errorsOf(format, data)).not.toEqual([]));
