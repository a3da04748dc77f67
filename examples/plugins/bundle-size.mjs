// A tier that holds built files to a size: `bundleSize: { dist/app.js: 50 }`, in kB after gzip.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';

const budgetsOf = (spec) =>
  Object.entries(spec.bundleSize ?? {}).map(([file, maxKb]) => ({ id: `bundle-size:${file}`, file, maxKb }));

function outcomeOf({ id, file, maxKb }, folder) {
  const built = path.join(folder, file);
  if (!existsSync(built)) return { id, status: 'fail', message: `${file} was not built.` };
  const kb = gzipSync(readFileSync(built)).length / 1000;
  return { id, status: kb <= maxKb ? 'pass' : 'fail', message: `${file} has ${kb} kB, of ${maxKb} allowed.` };
}

/** @type {import('vitest-harness').Plugin} */
export default {
  name: 'bundleSize',
  keys: (z) => ({ bundleSize: z.record(z.string(), z.coerce.number().positive()).optional() }),
  tiers: [
    {
      name: 'bundle-size',
      title: 'Bundle size',
      plan: (spec) =>
        budgetsOf(spec).map(({ id, file, maxKb }) => ({ id, description: `${file} has at most ${maxKb} kB in gzip.` })),

      async run({ spec, tree, chosen }) {
        const budgets = budgetsOf(spec).filter(({ id }) => chosen.has(id));
        const outcomes = budgets.map((budget) => outcomeOf(budget, tree.folder));
        const over = outcomes.filter(({ status }) => status === 'fail').length;
        const table = [['Check', 'Result'], ...outcomes.map(({ id, message }) => [id, message])];
        return { outcomes, part: { title: 'bundles', summary: `${over} over budget`, table, data: { over } } };
      },
    },
  ],
};
