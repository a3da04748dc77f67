import { expect, test } from 'vitest';
import { routesNamedBy } from '../../harness/loop/checks/suspects.js';
import { suspectsFirst } from '../../harness/tiers/choose.js';
import { workersFor } from '../../harness/tiers/workers.js';

const ROUTES = ['/', '/page/1', '/page/12', '/orders', '/orders/history'].map((path) => ({ name: path, path }));

test.each([
  [['src/Page12.tsx'], ['/page/12']],
  [['app/orders/history/page.tsx'], ['/orders/history']],
  [
    ['views/OrdersHistory.vue', 'src/page_1.js'],
    ['/orders/history', '/page/1'],
  ],
  [['src/Page.tsx'], []],
  [['src/money.ts'], []],
])('the routes that %s may have touched', (files, paths) => {
  expect(routesNamedBy(files, ROUTES).map(({ path }) => path)).toEqual(paths);
});

test('suspects go first, and nothing is lost or repeated', () => {
  expect(suspectsFirst(['a', 'b', 'c', 'd'], (item) => [item, `${item}2`], ['d2', 'gone', 'b', 'd'])).toEqual([
    ...'dbac',
  ]);
});

test.each([
  [7, undefined, 1],
  [0, 3, 1],
  [2, 3, 2],
  [100, 1, 1],
])('%i visits with workers: %s get %i', (visits, workers, expected) => {
  expect(workersFor(visits, { workers } as never)).toBe(expected);
});
