// npm run bench [-- ROW… --rounds N]. See docs/reference/performance.md.
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { wholeNumber } from '../harness/job/env-options.js';
import { inheritedEnvironment, withoutProjectPackages } from '../harness/system/environment.js';
import { withScratch } from '../harness/system/scratch.js';
import { findChromium } from '../harness/browser/chromium.js';
import { summarise, type Figure, type Row } from './figure.js';
import { branchRow } from './rows/branch.js';
import { missingTextRow, repairRow, validateRow } from './rows/checks.js';
import { floorRow } from './rows/floor.js';
import { hookRow } from './rows/hook.js';
import { largeRepositoryRow } from './rows/large-repository.js';
import { outputRow } from './rows/output.js';
import { assertionsRow, filesRow, routesRow } from './rows/scale.js';
import { seedRow } from './rows/seed.js';
import { judgeRow, replayRow, startRow } from './rows/transfer.js';
import { watchRow } from './rows/watch.js';
import { BenchProject } from './project.js';

const ROWS: Row[] = [
  // First, since a child's peak memory on Linux starts at that of this process.
  outputRow,
  validateRow,
  repairRow,
  hookRow,
  branchRow,
  floorRow,
  missingTextRow,
  replayRow,
  judgeRow,
  startRow,
  watchRow,
  seedRow,
  filesRow,
  largeRepositoryRow,
  assertionsRow,
  routesRow,
];

const { values, positionals } = parseArgs({ options: { rounds: { type: 'string' } }, allowPositionals: true });
const rounds = wholeNumber('--rounds', values.rounds) ?? 3;
const names = ROWS.map(({ name }) => name);
if (!positionals.every((name) => names.includes(name))) {
  console.error(`The rows are ${names.join(', ')}.`);
  process.exit(2);
}
const chosen = ROWS.filter(({ name }) => positionals.length === 0 || positionals.includes(name));

console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)} at the start`);
const env = withoutProjectPackages(inheritedEnvironment(process.env));
env.HARNESS_CHROMIUM = await findChromium(env);
const figures: Figure[] = [];
for (let round = 1; round <= rounds; round++) {
  for (const row of chosen.filter(({ isMeasuredOnce }) => round === 1 || !isMeasuredOnce)) {
    console.error(`round ${round} of ${rounds}: ${row.name}`);
    for (const figure of await withScratch('bench', (scratch) => row.measure(new BenchProject(scratch, env)))) {
      figures.push(figure);
      console.error(
        `  ${figure.work}: ${Math.round(figure.value)} against ${Math.round(figure.reference)} ${figure.unit}`,
      );
    }
  }
}
console.table(summarise(figures));
