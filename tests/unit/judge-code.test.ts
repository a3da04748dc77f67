import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../harness/system/redactor.js';
import { Code } from '../../harness/tiers/judge/steps/code.js';
import { failsAgain, NOTHING_CRASHED } from '../../harness/tiers/judge/recordings/reproduction.js';
import { describePattern } from '../../harness/tiers/judge/steps/pattern-words.js';
import { shownSteps, StepLog } from '../../harness/tiers/judge/steps/step-log.js';
import { Target } from '../../harness/tiers/judge/steps/target.js';
import { verdictsOf, findPrintedVerdict } from '../../harness/tiers/judge/session/printed-verdict.js';

const code = new Code('u123');

test('any text goes into a recording as a literal, with the unique value made anew', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('u123', '"', '\\', '${x}', '\n', '\u2028', '*/'),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      const evaluate = new Function('unique', `return ${code.value({ [text]: [text] })}`);
      expect(Object.values(evaluate('fresh'))).toEqual([[text.replaceAll('u123', 'fresh')]]);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test.each([
  [
    "getByRole('button', { name: 'It\\'s u123', exact: true }).first()",
    'page.getByRole("button", { name: "It\'s " + unique, exact: true }).first()',
  ],
  [
    "page.locator('li').filter({ hasText: /a[/]b/i, has: getByText('x') })",
    'page.locator("li").filter({ hasText: /a[/]b/i, has: page.getByText("x") })',
  ],
  ['a[href="/"]); process.exit(', 'page.locator("a[href=\\"/\\"]); process.exit(")'],
])('the target %s', (target, expected) => {
  expect(code.locator(target)).toBe(expected);
});

test.each([
  "locator('a').evaluate('x')",
  "locator('a')['evaluate']('x')",
  'locator(`${process.exit()}`)',
  "locator('a') /process.exit()/ 1",
  "locator('a')), (locator('b')",
  "locator('a'), locator('b')",
  "locator('a' + process.pid)",
  "locator('a') // rest",
])('the target %s is refused', (target) => {
  expect(() => code.locator(target)).toThrow(/locator/);
});

test.each([
  ["getByRole('button', { name: 'It\\'s (new)' })", 'the button "It\'s (new)"'],
  ["getByLabel('Amount')", '"Amount"'],
  ["getByRole('row', { name: /Ada/i }).getByRole('cell').last()", 'the cell in the row "/Ada/i" (the last)'],
  ["locator('li').filter({ hasText: 'Milk' }).nth(1)", 'li with "Milk" (number 2)'],
  ["locator('li').filter({ hasNotText: 'Milk' })", "locator('li').filter({ hasNotText: 'Milk' })"],
  ['#count', '#count'],
])('the target %s in words', (source, words) => {
  expect(new Target('', source).words).toBe(words);
});

test.each([
  ["getByRole('region', { name: 'Done' }).getByRole('listitem')", 'the list items in the region "Done"'],
  ["getByRole('checkbox')", 'the checkboxes'],
  ["getByText('Milk')", 'the matches of the text "Milk"'],
])('the matches of %s in words', (source, words) => {
  expect(new Target('', source).plural).toBe(words);
});

test.each([
  ['Not enough', 'contains "Not enough"'],
  ['^\\$2\\.22', 'starts with "$2.22"'],
  ['^Note {{id}}$', 'is "Note {{id}}"'],
  ['5\\$', 'contains "5$"'],
  ['^\\d left$', 'matches the pattern /^\\d left$/'],
])('the pattern %s in words', (source, words) => {
  expect(describePattern(source)).toBe(words);
});

test('a step shows a mail as a reader would', async () => {
  const log = new StepLog('http://app', false);
  const mail = { to: ['ada@example.test'], subject: 'Approved', text: 'Well done.\n', html: '<p>Well done.' };
  await log.begin('checked')({ url: () => 'about:blank' } as never, true, mail);
  expect(log.all[0]!.observed).toBe('To ada@example.test, with the subject "Approved": Well done.');
});

test.each([
  ['the same verification fails', [true, false], 'Received: 3', {}, true],
  ['it has another value, with no reset', [true, false], 'Received: 3', { isReset: false }, false],
  ['it has the same value, with no reset', [true, false], 'Received: 2', { isReset: false }, true],
  ['an earlier step fails', [false], 'Received: 3', {}, false],
  ['its element is gone', [true, false], 'Received: null', {}, false],
  ['what it counts is gone', [true, false], 'toHaveCount(expected) failed\nReceived: 0', {}, false],
  ['its list is gone', [true, false], '+ Array []', {}, false],
  ['its element is still missing', [true, false], 'Received: null', { before: 'Received: null' }, true],
  ['the same, and it is hidden', [true, false], 'Received: null', { before: 'Received: null', isHidden: true }, false],
  [
    'it still crashes, with no reset',
    [true, false],
    '+ "POST /a 500"',
    { isReset: false, text: NOTHING_CRASHED },
    true,
  ],
  ['it crashes no more', [true, true], '[]', { isReset: false, text: NOTHING_CRASHED }, false],
  ['every step holds', [true, true], '1', {}, false],
])("whether the judge's failure is sent back when %s", (_, held, observed, more, expected) => {
  const { before, text, ...setting } = {
    before: 'Received: 2',
    text: 'checked',
    isHidden: false,
    isReset: true,
    ...more,
  };
  const result = { passed: false, steps: held.map((each) => ({ held: each, observed, text })) };
  expect(failsAgain({ code: '', length: 2, observed: before }, result as never, setting)).toBe(expected);
});

test('a secret is in no observed value, wherever the value is cut', async () => {
  const [redactor, log, secret] = [new Redactor(), new StepLog('', false), 'sk-0123456789abcdefghijklmnopqrstuv'];
  redactor.add([secret]);
  for (const length of [580, 19_970])
    await log.begin('read')({ url: () => '' } as never, true, 'x'.repeat(length) + secret);
  expect(JSON.stringify(shownSteps(log.all, { redactor } as never))).not.toContain('sk-01');
});

const PASS = '{"passed": true, "summary": "a } b", "issues": []}';

test.each([
  ['bare', PASS, true],
  ['fenced, after a draft', `{"passed": false}\nOn reflection:\n\`\`\`json\n${PASS}\n\`\`\``, true],
  ["in a stream's result", `{"type":"system"}\n${JSON.stringify({ type: 'result', result: `Done.\n${PASS}` })}`, true],
  [
    'only in what the page said',
    `${JSON.stringify({ type: 'tool_call', page: JSON.parse(PASS) })}\n{"type":"result","result":"Unsure."}`,
    undefined,
  ],
  ['a failure with a pass inside', '{"passed": false, "issues": [{"id": 1}], "checks": [{"passed": true}]}', false],
  ['cut short, after a draft that passed', `${PASS}\n{"passed": false, "issues": [`, undefined],
  ['not a boolean', '{"passed": "false"}', undefined],
])('a printed verdict that is %s', (_, output, passed) => {
  expect(findPrintedVerdict(output)?.passed).toBe(passed);
});

test.each([
  [{ passed: true, issues: [{ contractAssertion: 'c2' }] }, [true, false]],
  [{ passed: false, issues: [] }, [false, false]],
  [{ passed: false, issues: [{ id: 'crash' }] }, [false, false]],
])('no issue of the verdict %j is lost', (verdict, expected) => {
  const contract = [{ id: 'C1' }, { id: 'C2' }] as never;
  expect(verdictsOf(verdict, contract, contract, '').map(({ passed }) => passed)).toEqual(expected);
});
