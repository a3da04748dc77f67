import { expect, test } from 'vitest';
import { nextStep } from '../../harness/loop/next-step.js';
import { NOTHING_USED } from '../../harness/model/usage.js';
import { EMPTY_PLAN } from '../../harness/store/plan.js';
import { stateOf } from '../../harness/store/reduce.js';

const BRIEF = { file: 'prd.md', digest: 'd', title: 'Brief' };
const plan = (policy = {}, keys = {}) => ({
  ...EMPTY_PLAN,
  mode: 'run',
  maxAttempts: 3,
  checkIds: ['a', 'b'],
  increments: [BRIEF],
  policy: { ...EMPTY_PLAN.policy, ...policy },
  ...keys,
});
const opened = (policy = {}, keys = {}) => [
  { type: 'run-started', ...plan(policy, keys), inProject: [] },
  { type: 'seeded', baseCommit: 'seed' },
  { type: 'increment-started', ...BRIEF, opening: 'generate' },
];
const turn = (attempt: number, keys = {}) => [
  { type: 'turn-started', attempt },
  { type: 'turn-finished', attempt, commit: `c${attempt}`, changed: true, ending: 'finished', ...keys },
];
/** An attempt after which the checks `a` and `b` have these statuses. */
const attempt = (number: number, a: string, b: string, keys = {}) => [
  ...turn(number),
  {
    type: 'checked',
    commit: `c${number}`,
    tree: `t${number}`,
    repairPrompt: [a, b].includes('fail') ? 'fix' : undefined,
    validation: {
      outcomes: [
        { id: 'a', status: a },
        { id: 'b', status: b, ...keys },
      ],
    },
  },
];
const green = attempt(1, 'pass', 'pass');
const red = (number: number) => attempt(number, 'fail', 'fail');
const passed = (keys = {}) => ({ type: 'increment-passed', ...BRIEF, commit: 'c1', ...keys });
const delivered = { type: 'delivered', digest: 'd', commit: 'c1' };
const approved = (tree: string) => ({ type: 'approved', tree });
const spent = { type: 'agent-used', usage: { ...NOTHING_USED, costUsd: 2 } };
const twoBriefs = { increments: [BRIEF, { ...BRIEF, file: 'next.md' }] };

test.each<[string, object[], string]>([
  ['a new run', opened().slice(0, 1), 'seed'],
  ['a seeded run', opened().slice(0, 2), 'open'],
  ['an open increment', opened(), 'generate'],
  ['a turn that was interrupted', [opened(), turn(1)[0]], 'generate'],
  ['a turn that has returned', [opened(), turn(1)[0], { type: 'turn-returned' }], 'commit'],
  ['a committed turn', [opened(), turn(1)], 'check'],
  ['a blocked agent', [opened(), turn(1, { blocked: 'no key' })], 'finish blocked'],
  ['a failure', [opened(), red(1)], 'repair'],
  ['a failure on the last attempt', [opened(), red(1), red(2), red(3)], 'finish failed'],
  ['a failure past the budget', [opened({ budget: { costUsd: 1 } }), spent, red(1)], 'finish failed'],
  ['a flaky check', [opened(), attempt(1, 'pass', 'flaky')], 'finish failed'],
  ['a check with no result', [opened(), attempt(1, 'pass', 'not-run')], 'finish failed'],
  [
    'an idle agent',
    [opened(), attempt(1, 'pass', 'fail', { id: 'harness:proof', beyondRepair: true })],
    'finish blocked',
  ],
  ['a regression', [opened(), attempt(1, 'pass', 'fail'), red(2)], 'repair'],
  ['a regression, with rollback', [opened({ rollback: true }), attempt(1, 'pass', 'fail'), red(2)], 'roll-back'],
  ['no progress', [opened({ escalation: { after: 2, action: 'switch' } }), red(1), red(2)], 'escalate'],
  ['no progress, with a stop', [opened({ escalation: { after: 1, action: 'stop' } }), red(1)], 'finish escalated'],
  ['a pass', [opened(), green], 'accept'],
  ['a stored pass in a resumed run', [opened(), green, { type: 'resumed', ...plan() }], 'check'],
  ['an accepted increment', [opened(), green, passed()], 'deliver'],
  ['a delivered increment', [opened(), green, passed(), delivered], 'finish passed'],
  ['the first of two increments', [opened({}, twoBriefs), green, passed(), delivered], 'open'],
  ['a human gate', [opened({ humanGate: true }), green, passed()], 'finish awaiting-approval'],
  ['changed tests', [opened(), green, passed({ needsApproval: true })], 'finish awaiting-approval'],
  [
    'an approval of another tree',
    [opened({ humanGate: true }), green, passed(), approved('t0')],
    'finish awaiting-approval',
  ],
  ['an approval of this tree', [opened({ humanGate: true }), green, passed(), approved('t1')], 'deliver'],
])('after %s', (_, events, expected) => {
  const log = events.flat().map((event, index) => ({ at: new Date(index).toISOString(), ...event }));

  const step = nextStep(stateOf(log as never));

  expect(step.kind === 'finish' ? `finish ${step.ending.kind}` : step.kind).toBe(expected);
});
