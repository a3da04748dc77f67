/** @module-tag slow */
import { expect, test } from 'vitest';
import { exampleProject, failingWith, withNpmSettings, type Edit } from '../support/example.js';
import { emptyProject } from '../support/new-user.js';
import { SOAK } from '../support/project.js';

type Defects = Record<string, [caughtBy: string, ...Edit]>;

/** The defects of a group are planted together. Each is in other code, and has a check of its own. */
const GROUPS: Defects[] = [
  {
    'any password logs in': [
      'request:wrong-password',
      'lib/sessions.js',
      ' || !passwordMatches(password, user.password_hash)',
      '',
    ],
    'a visitor is told that the claim worked': [
      'request:visitor-claims',
      'app/api/expenses/route.js',
      'status: 401',
      'status: 201',
    ],
    'the mail goes to the manager': ['request:approve', 'lib/expenses.js', 'to: expense.email', 'to: manager.email'],
    'a member approves through the API': [
      'request:member-approves',
      'app/api/expenses/[id]/approve/route.js',
      '!mayApprove(user)',
      '!user',
    ],
    "a member sees another's expense": [
      'playwright:route:private:status',
      'lib/permissions.js',
      'expense.user_id === user.id',
      'true',
    ],
    'the export has cents for dollars': [
      'playwright:route:export:text:12.00,approved',
      'app/expenses/export/route.js',
      'dollars(each)',
      'each.cents',
    ],
    'a member opens the approvals': [
      'playwright:route:refused:status',
      'app/approvals/page.js',
      ': forbidden()',
      ': user',
    ],
    'a visitor opens the expenses': [
      'playwright:route:guarded:status',
      'lib/sessions.js',
      "?? redirect('/login')",
      "?? { id: 0, name: 'Guest' }",
    ],
  },
  {
    'an upload is cut short': [
      'semantic:C1',
      'lib/receipts.js',
      'await file.arrayBuffer()',
      'await file.slice(0, 16).arrayBuffer()',
    ],
    "the mail's link is wrong": ['semantic:C2', 'lib/expenses.js', 'linkTo(`/expenses/', 'linkTo(`/expense/'],
    "the export has everyone's expenses": [
      'semantic:C3',
      'app/expenses/export/route.js',
      'expensesOf(await requireUser())',
      '[1, 2].flatMap((id) => expensesOf({ id }))',
    ],
    'logging out keeps the session': ['semantic:C4', 'app/logout/route.js', 'await logOut();', ''],
  },
];

test(
  'the expenses example goes from red to green, replays with no judge, and catches 12 defects',
  { timeout: 1_800_000 },
  async () => {
    const project = exampleProject();

    const { code, cases, stderr } = await project.junit(['specs/expenses']);

    expect(code, stderr).toBe(0);
    expect(new Set(Object.values(cases).map(({ state }) => state))).toEqual(new Set(['passed']));
    expect(project.report.history.map(({ failing }) => failing)).toEqual([
      ['request:member-approves', 'playwright:route:refused:status'],
      ['semantic:C1'],
      [],
    ]);
    expect(['C1', 'C2', 'C3', 'C4'].filter((id) => !project.exists(`recordings/expenses/${id}.spec.mjs`))).toEqual([]);
    expect(project.artifact('prompts/generator-attempt-1.txt')).toMatch(
      /SMTP_URL[^]*grace@example\.test|grace@example\.test[^]*SMTP_URL/,
    );

    expect(
      project
        .artifact('report.html')
        .match(/(?<=<code>)C\d/g)
        .slice(0, 4),
    ).toEqual(['C1', 'C2', 'C3', 'C4']);

    expect(project.artifact('pull-request.md')).toMatch(
      /\*\*Passed[^]*lib\/receipts\.js[^]*not checked[^]*No check ran/,
    );

    const workspace = `${project.runDirectory}/workspace`;
    const validate = (edits: Edit[]) => failingWith(project, workspace, ['validate', 'specs/expenses.yaml'], edits);
    // The clean room has passed on the recordings, so these fail for the defects alone. They need no second try.
    project.write({ 'specs/expenses.yaml': `${project.read('specs/expenses.yaml')}retryFailures: false\n` });
    for (const defects of GROUPS.map(Object.values)) {
      expect.soft(await validate(defects.map(([, ...edit]) => edit))).toEqual(defects.map(([id]) => id));
    }
    expect(project.report.semanticValidation.assertions.map(({ by }) => by)).toEqual(Array(4).fill('replay'));
  },
);

// The example above is built on the same seed.
test.runIf(SOAK)('the Next.js starter is green at once', async () => {
  const project = withNpmSettings(emptyProject());
  expect((await project.harness(['init', 'x', '--template', 'next'])).code).toBe(0);

  const { code, cases, stderr } = await project.junit(['specs/x']);

  expect(code, stderr).toBe(0);
  expect(new Set(Object.values(cases).map(({ state }) => state))).toEqual(new Set(['passed']));
  expect(Object.keys(cases)).toEqual(expect.arrayContaining(['service:mail', 'login:ada', 'harness:clean-room']));
});
