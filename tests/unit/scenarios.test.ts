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
