import { expect, test } from 'vitest';
import { loadSpec } from '../../harness/spec/load.js';
import { uncoveredSentences } from '../../harness/spec/quotes.js';
import { Project, spec, type Files } from '../support/project.js';

function load(contract: string | string[], files: Files) {
  const project = new Project({ 'specs/x.yaml': spec({ contract }), ...files });
  const { spec: loaded, problems, judgeProblems } = loadSpec(project.path('specs/x.yaml'));
  const mistakes = [...problems, ...judgeProblems].map((each) => `${each.line}: ${each.message} ${each.remedy}`);
  return { spec: loaded!, assertions: loaded?.contract?.assertions ?? [], mistakes };
}

const FORMATS = {
  OpenSpec: {
    file: 'spec.md',
    text: (more: string) => `## ADDED Requirements
### Requirement: Lending
${more && '#### Scenario: New\n- **WHEN** new\n- **THEN** new'}
#### Scenario: A lent book
- **WHEN** a book is lent
- **THEN** it is not offered
\`\`\`
#### Scenario: Only an example
\`\`\`
## REMOVED Requirements
### Requirement: Fines
#### Scenario: Late
- **WHEN** late`,
    statements: [expect.stringMatching(/^A lent book: WHEN a book is lent; THEN it is not offered/)],
  },
  'spec-kit': {
    file: 'spec.md',
    text: (more: string) => `### User Story ${more ? 2 : 1} - Lending (Priority: P1)
<!--
1. **Given** a comment
-->
**Acceptance Scenarios**:

${more && '1. **Given** new'}
${more ? 2 : 1}. **Given** a book, **When** it is lent,
   **Then** it is not offered.

---
### User Story 3 - Returns (Priority: P2)
Acceptance Scenarios:
   - Given a lent book, it can be returned.
### Edge Cases
- What if it is lost?`,
    statements: ['Given a book, When it is lent, Then it is not offered.', 'Given a lent book, it can be returned.'],
  },
  Kiro: {
    file: 'requirements.md',
    text: (more: string) => `### Requirement ${more ? 2 : 1}
**User Story:** As a reader, I want books.
#### Acceptance Criteria
${more && '1. WHEN new THEN the system SHALL do so'}
${more ? 2 : 1}. WHEN a book is lent THEN the system SHALL show:
   - the borrower
### Requirement 3
#### Acceptance Criteria
THE system SHALL list books`,
    statements: ['WHEN a book is lent THEN the system SHALL show: the borrower', 'THE system SHALL list books'],
  },
  Gherkin: {
    file: 'books.feature',
    text: (more: string) => `Feature: Lending
  Background:
    Given a shelf
  ${more && 'Scenario: New\n    When new'}
  Scenario Outline: Lend
    When I lend <n> books
    Examples:
      | n |
      | 1 |
      | 2 |`,
    statements: ['Lend (1): Given a shelf; When I lend 1 books', 'Lend (2): Given a shelf; When I lend 2 books'],
  },
};

test.for(Object.entries(FORMATS))('%s is a contract, whose ids survive an insertion', ([, format]) => {
  const read = (text: string) => load(format.file, { [format.file]: text });
  const { assertions, mistakes } = read(format.text(''));
  const ids = assertions.map(({ id }) => id);

  expect(mistakes).toEqual([]);
  expect(assertions.map(({ statement }) => statement)).toEqual(format.statements);
  expect(read(format.text('more')).assertions.map(({ id }) => id)).toEqual([expect.stringMatching(/new/), ...ids]);
  const asOnWindows = read(`\uFEFF${format.text('').replaceAll('\n', '\r\n')}`);
  expect(asOnWindows.assertions.map(({ id }) => id)).toEqual(ids);
});

test('several files are one contract, and each must have a scenario', () => {
  const files = { 'a.md': FORMATS.Kiro.text(''), 'b.feature': FORMATS.Gherkin.text(''), 'c.md': '# Notes\n- one' };

  expect(load(['a.md', 'b.feature'], files).assertions).toHaveLength(4);
  expect(load(['a.md', 'c.md'], files).mistakes).toEqual([expect.stringMatching(/no scenario.*OpenSpec.*Kiro/)]);
  expect(load('d.feature', { 'd.feature': 'Feature: A\n Scenario: B\n  Given c\n Oops' }).mistakes).toEqual([
    expect.stringMatching(/^4: Invalid Gherkin/),
  ]);
});

const FIRST = '## A\n#### Scenario: First\n- WHEN a\n## B\n';
const LONG = 'A name that is much longer than forty characters';

test.each([
  ['a comment on its line', '#### Scenario: Lend <!-- 2 -->\n- WHEN b', ['Lend: WHEN b']],
  ['a comment on an item', '### Acceptance Criteria\n1. b\n2. c <!-- new -->\n<!--\n3. d\n-->', ['b', 'c']],
  [
    "a comment's marks in code",
    '### Acceptance Criteria\n1. `<!--` shows\n2. `-->` too',
    ['`<!--` shows', '`-->` too'],
  ],
  ['a dash for a colon', '#### Scenario 2 - Lend\n- WHEN b', ['Lend: WHEN b']],
  ['a code for a number', '#### 1.2 Scenario AC-2: Lend\n- WHEN b', ['Lend: WHEN b']],
  ['a long label', `**Acceptance Scenarios**:\n**Scenario 2**: ${LONG}\n- WHEN b`, [`${LONG}: WHEN b`]],
  ['a symbol in its heading', '### ✅ Acceptance Criteria\n- b', ['b']],
  ['a label in a list', '- **Acceptance Criteria:**\n  - b\n  - c', ['b', 'c']],
  ['headings of its own', '### Acceptance Criteria\n#### Errors\n- b', ['b']],
])('a scenario with %s is read', (_, text, statements) => {
  const { assertions, mistakes } = load('a.md', { 'a.md': FIRST + text });

  expect([mistakes, assertions.map(({ statement }) => statement)]).toEqual([[], ['First: WHEN a', ...statements]]);
});

test.each([
  ['a.md', `${FIRST}### Acceptance Criteria\n| When | Then |\n| - | - |\n| b | c |`],
  ['a.md', `${FIRST}**Acceptance Scenarios**:\n#### Errors\n- b`],
  ['a.md', `${FIRST}#### Scenario 2\n- WHEN b`],
  ['a.feature', 'Feature: A\n Scenario: B\n  Given c\n\n Scenario Outline: D\n  Given <n>\n  Examples:\n  | n |'],
])('a scenario that cannot be read is refused, and not skipped: %s %j', (file, text) => {
  expect(load(file, { [file]: text }).mistakes).toEqual([expect.stringMatching(/^5: (No scenario could|.*no row)/)]);
});

test('a contract of assumptions alone covers no sentence', () => {
  const { spec: loaded } = load('contract.json', {
    'prd.md': 'Fines are shown.',
    'contract.json': { assertions: [{ id: 'C1', statement: 'Lending works.', assumption: true }] },
  });

  expect(uncoveredSentences(loaded)).toMatchObject([{ text: 'Fines are shown.' }]);
});

test('a quote must be in the brief, and the sentences that none covers are known', () => {
  const withQuote = (quote: string) =>
    load('contract.json', {
      'prd.md': '# Shelf\n\nA reader can **lend** a\nbook. Fines are shown.\n\nAlso:\n- A dark theme',
      'contract.json': { assertions: [{ id: 'C1', statement: 'Lending works.', quote }] },
    });

  expect(withQuote('can borrow a book').mistakes).toEqual([expect.stringContaining('is not in the brief')]);
  const { spec: loaded, mistakes } = withQuote('Can lend a book');
  expect(mistakes).toEqual([]);
  expect(uncoveredSentences(loaded).map(({ line, text }) => [line, text])).toEqual([
    [4, 'Fines are shown.'],
    [7, '- A dark theme'],
  ]);
});

test.for([
  ['a.feature', 'Feature: Café\n  Scenario: A café opens\n    When it is nine\n'],
  ['spec.md', '#### Scenario: A café opens\n- **WHEN** it is nine\n'],
])('%s gives the same assertion with no-break spaces and decomposed accents', ([file, text]) => {
  const read = (saved: string) => load(file, { [file]: saved }).assertions.map(({ id, statement }) => [id, statement]);

  expect(read(text)).toHaveLength(1);
  expect(read(text.normalize('NFD').replaceAll(' ', '\u00a0'))).toEqual(read(text));
});
