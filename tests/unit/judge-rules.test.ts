import { expect, test } from 'vitest';
import { withSpecAfterRejudge } from '../../harness/cli/default-spec.js';
import { disputableIds, readDisputes } from '../../harness/loop/agent/disputes.js';
import { groupByCause } from '../../harness/model/causes.js';
import { SERVER_OUTPUT } from '../../harness/model/check.js';
import { withoutIgnored } from '../../harness/tiers/evidence/explain.js';
import { fieldOf, literally, pathIn } from '../../harness/tiers/judge/helpers/values.js';
import { groupsOf } from '../../harness/tiers/judge/judge-in-groups.js';
import { lackingControl } from '../../harness/tiers/judge/session/controls.js';
import { literalsIn, valuesIn } from '../../harness/tiers/judge/steps/app-values.js';
import { Code } from '../../harness/tiers/judge/steps/code.js';
import { whyStepFailed } from '../../harness/tiers/judge/steps/failure.js';
import { viewOf } from '../../harness/tiers/judge/tools/snapshot.js';

test.each([
  ['alone', ['DELETE /notes/7 404'], [], false],
  ['beside a success on another id', ['DELETE /notes/7 404', 'DELETE /notes/8 204'], [], true],
  ['beside a success on a kept name', ['PUT /notes/milk 403', 'PUT /notes/7 200'], [], true],
  ["beside a page's form", ['POST /notes 422'], ['POST /notes?from=list 303'], true],
  ['beside another method', ['DELETE /notes/7 403', 'GET /notes/7 200'], [], false],
  ['beside another address', ['GET /api/note 404', 'GET /api/me 200'], [], false],
  ['beside a redirect to a login', ['GET /admin 403'], ['GET /admin 302'], false],
])('a refusal %s', (_, sent, ofPages, hasControl) => {
  expect(lackingControl(sent, ofPages, ['milk'])).toEqual(hasControl ? [] : [sent[0]]);
});

test.each([
  ['an id in a path', 'fetch("/notes/9f3a1c")', 'Note 9f3a1c', 'Note 77b0e2', true],
  ['a slug of plain words', 'goto("/happy-otter")', 'href=/happy-otter', 'href=/calm-heron', true],
  ['a small number', 'fetch("/notes/7")', 'href=/notes/7', 'href=/notes/8\n7 notes', true],
  ['a number of a JSON reply', 'fetch("/notes/7")', '{"id":7}', '{"id":8,"size":7}', true],
  ['an id in a body', String.raw`from("{\"noteId\":7}")`, '{"id":7}', '{"id":8}', true],
  ['a token in a header', '{ key: "Bearer kqzXbwLp" }', 'kqzXbwLp', 'mmPqrsTu', true],
  ['an id that stays', 'fetch("/notes/7")', 'href=/notes/7', 'href=/notes/7', false],
  ['an amount that a counter showed too', 'fill("5")', '5 notes', '6 notes', false],
  ['a made-up id that a time holds', 'fetch("/notes/999")', '10:11:12.999Z', '10:11:13.001Z', false],
])('whether %s is stale', (_, code, judged, replayed, isStale) => {
  const copied = literalsIn(code).filter((literal) => valuesIn(judged).includes(literal));
  expect(copied.some((literal) => !valuesIn(replayed).includes(literal))).toBe(isStale);
});

test('a kept value is read anew in a text, a locator and a pattern, and an expected literal stays one', () => {
  const code = new Code('u123');
  code.kept.set('id', 'ab12cd').set('size', '7');
  const evaluate = (source: string) =>
    new Function('kept', 'literally', `return ${source}`)({ id: 'x.y', size: '8' }, literally);

  expect(evaluate(code.value('{{id}}, ab12cd, {{size}}{{size}}, 7, {{other}}'))).toBe('x.y, ab12cd, 88, 7, {{other}}');
  expect(evaluate(code.pattern('^{{id}}$'))).toEqual(/^x\.y$/);
  expect(code.locator("getByText('Note ab12cd')")).toBe('page.getByText("Note " + kept.id)');
});

test('a kept id has all its digits, and a kept address stays on the app', () => {
  expect(fieldOf('{"a":"1 \\" 2","data":[{"id":9007199254740993}]}', 'data[0].id')).toBe('9007199254740993');
  expect(() => fieldOf('{"id":null}', 'id')).toThrow('not found');
  expect(['http://other.test//a?b#c', '//other.test/a'].map(pathIn)).toEqual(['/a?b#c', '/a']);
});

test("a failed step's message has the reason from the call log", () => {
  const log = ['waiting for a', 'locator resolved to <a>', '<div> intercepts pointer events', 'retrying click action'];
  const error = (lines: string[]) =>
    new Error(`locator.click: Timeout 5ms exceeded.\nCall log:\n  - ${lines.join('\n  - ')}`);

  expect(whyStepFailed(error(log))).toBe('locator.click: Timeout 5ms exceeded.\n<div> intercepts pointer events');
  expect(whyStepFailed(error(log.slice(0, 1)))).toContain('No element matches');
});

test('a long page is given as what changed, or as its beginning, and a new dialog whole', () => {
  const page = (label: string, length = 400) =>
    Array.from({ length }, (_, index) => `- ${label} [ref=e${index}]`).join('\n');
  const dialog = `- dialog "Edit":\n${page('field', 200).replace(/^/gm, '  ')}`;

  expect(viewOf(page('row', 20), page('row', 20)).rest).toBe(page('row', 20));
  expect(viewOf(`${page('row')}\n- alert`, page('row')).rest).toBe(
    'What changed (other refs still hold):\nnew  - alert',
  );
  expect(viewOf(page('cell'), page('row')).rest).toBe(
    `${page('cell', 150)}\n… and 250 more lines: see browser_snapshot.`,
  );
  expect(viewOf(`${page('cell')}\n${dialog}\n- footer`, page('row')).dialogs).toBe(
    `The page shows a dialog:\n${dialog}`,
  );
});

test.each([
  [8, [8]],
  [9, [5, 4]],
  [17, [6, 6, 5]],
])('%i assertions are judged in groups of %j', (length, sizes) => {
  const ids = Array.from({ length }, (_, index) => index);
  expect(groupsOf(ids).map((group) => group.length)).toEqual(sizes);
  expect(groupsOf(ids).flat()).toEqual(ids);
});

test.each([
  ['C1: It is there.\r\nLook again.\r\nC10: So is this.', { C1: 'It is there. Look again.', C10: 'So is this.' }],
  ['\uFEFF# Disputes\n\n## semantic:c1\n\nIt is there.', { C1: 'It is there.' }],
  ['- `C10` - It is there.\nC1 is right, though.', { C10: 'It is there. C1 is right, though.' }],
  ['C1:\n', {}],
])('the disputes in %j', (note, expected) => {
  expect(Object.fromEntries(readDisputes(note, ['C1', 'C10']).map(({ id, reason }) => [id, reason]))).toEqual(expected);
});

test('only a visible failure can be disputed, and only once', () => {
  const assertions = [{ id: 'C1' }, { id: 'C2' }, { id: 'C3', hidden: true }, { id: 'C4' }];
  const outcomes = assertions.map(({ id }) => ({ id: `semantic:${id}`, status: id === 'C4' ? 'pass' : 'fail' }));
  const state = { attempts: [{ turn: { disputes: [{ id: 'C2' }] } }] };
  expect(disputableIds({ spec: { contract: { assertions } } } as never, state as never, outcomes as never)).toEqual([
    'C1',
  ]);
});

test.each([
  [undefined, 'specs/x.yaml', { spec: 'specs/x.yaml', flags: { rejudge: true } }],
  [undefined, 'C1,C2', { spec: undefined, flags: { rejudge: 'C1,C2' } }],
])('the spec %s with --rejudge %s', (spec, rejudge, expected) => {
  expect(withSpecAfterRejudge(spec, { rejudge })).toEqual(expected);
});

test('neither the same page nor an ignored error makes two failures one', () => {
  const diagnostics = { [SERVER_OUTPUT]: 'TypeError: telemetry is off\n    at send (t.js:1:1)', 'The page': '- list' };
  const failures = (ignored: string[]) =>
    ['a', 'b'].map((id) => ({
      id,
      status: 'fail' as const,
      durationMs: 0,
      diagnostics: withoutIgnored(diagnostics, ignored),
    }));

  expect(groupByCause(failures([]))[1]!.message).toBe('Same cause as a.');
  expect(groupByCause(failures(['telemetry']))).toEqual(failures(['telemetry']));
});
