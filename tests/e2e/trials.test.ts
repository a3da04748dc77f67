/** @module-tag slow */
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { confidenceInterval, passAllK, passAtK } from '../../harness/report/statistics.js';
import { Project, REPO, shellAgent, spec } from '../support/project.js';

const matrixOf = (project: Project) => JSON.parse(project.artifact('summary.json'));

test('the interval is the one that Newcombe (1998) gives for the score method', () => {
  const rounded = (passed: number, trials: number) => confidenceInterval(passed, trials).map((each) => each.toFixed(4));
  expect(rounded(81, 263)).toEqual(['0.2553', '0.3662']);
  expect(rounded(0, 20)).toEqual(['0.0000', '0.1611']);
  expect(rounded(1, 29)).toEqual(['0.0061', '0.1718']);
});

test('pass@k and pass^k are the shares of all sets of k trials with any pass, and with passes only', () => {
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 8 }), fc.nat(), (trials, pick) => {
      const k = 1 + (pick % trials.length);
      const sets = Array.from({ length: 2 ** trials.length }, (_, bits) =>
        trials.filter((_, n) => bits & (1 << n)),
      ).filter((set) => set.length === k);
      const passed = trials.filter(Boolean).length;
      expect(passAtK(passed, trials.length, k)).toBeCloseTo(
        sets.filter((set) => set.some(Boolean)).length / sets.length,
      );
      expect(passAllK(passed, trials.length, k)).toBeCloseTo(
        sets.filter((set) => set.every(Boolean)).length / sets.length,
      );
    }),
    { seed: 8 },
  );
});

test('a matrix compares a skill against none, counts an abort apart, and reruns that alone', async () => {
  const stream = `${REPO}/tests/streams/claude-first.jsonl`;
  const agent = `echo $PWD >> ~/turns; case $PWD in */with-2/*) [ -f ~/mended ] || exit 1;; esac
    cat ${stream}; touch tried; if [ -f .harness-skills/tip/SKILL.md ]; then touch a; fi`;
  const keys = {
    generator: shellAgent(agent),
    maxAttempts: 1,
    trials: 2,
    matrix: { skills: { with: ['./tip'], without: null } },
  };
  const project = new Project({ 'tip/SKILL.md': 'Touch a.', 'specs/x.yaml': spec({ ...keys, requiredFiles: ['a'] }) });

  const first = await project.run();

  expect(first.code).toBe(3);
  expect(first.stdout).toMatch(/^with +1\/1 +100% \(21%-100%\) .* 1 +claude-sonnet-4-5$/m);
  expect(first.stdout).toContain('without: required-file:a (2 of 2 at the end');
  expect(matrixOf(project).cells).toMatchObject([
    { name: 'with', graded: 1, passRate: 1, aborted: ['with-2'], attemptsToGreen: { mean: 1 } },
    { name: 'without', graded: 2, passRate: 0, passAtK: [0, 0], attemptsToGreen: null },
  ]);
  expect(matrixOf(project).cells[1].tokens.mean).toBeGreaterThan(0);

  project.write({ [`${project.env.HOME}/mended`]: '' });
  expect((await project.harness(['run', '--continue', 'latest'])).code).toBe(1);
  expect(project.read(project.env.HOME!, 'turns').trim().split('\n').slice(4)).toEqual([
    expect.stringContaining('/with-2/'),
  ]);
  expect(JSON.parse((await project.harness(['status', '--json'])).stdout).cells[0]).toMatchObject({
    passed: 2,
    aborted: [],
  });

  project.write({ 'specs/x.yaml': spec({ ...keys, requiredFiles: ['tried'] }) });
  expect(await project.resume()).toMatchObject({ code: 2, stderr: expect.stringContaining('could not be compared') });
});

test('three shards in folders of their own merge to the JUnit and the summary of one run', async () => {
  const agents = { good: shellAgent('touch a'), odd: shellAgent('touch b; case $PWD in *-1/*) touch a;; esac') };
  const files = { 'specs/x.yaml': spec({ requiredFiles: ['a'], maxAttempts: 1, trials: 2, matrix: { agents } }) };
  const [whole, merger, ...shards] = Array.from({ length: 5 }, () => new Project(files));
  const suitesOf = (xml: string) =>
    xml
      .replace(/ (time|timestamp)="[^"]*"/g, '')
      .split(/(?=<testsuite |<\/testsuites>)/)
      .map((part) => part.trim())
      .toSorted();
  const figuresOf = (project: Project) => matrixOf(project).cells.map((cell) => ({ ...cell, durationMs: 0 }));

  const [unsharded] = await Promise.all([
    whole.vitest(['run', 'specs/x', '--reporter=junit', '--outputFile=junit.xml']),
    ...shards.map((shard, n) =>
      shard.vitest([
        'run',
        'specs/x',
        `--shard=${n + 1}/3`,
        '--reporter=blob',
        `--outputFile=${merger.path(`blobs/${n}.json`)}`,
      ]),
    ),
  ]);
  const merged = await merger.vitest(['run', '--merge-reports=blobs', '--reporter=junit', '--outputFile=junit.xml']);

  const ran = shards.map((shard) => fs.readdirSync(shard.runDirectory).filter((name) => /-\d$/.test(name)));
  expect(ran.flat().toSorted()).toEqual(['good-1', 'good-2', 'odd-1', 'odd-2']);
  expect([merged.code, unsharded.code]).toEqual([1, 1]);
  expect(suitesOf(merger.read('junit.xml'))).toEqual(suitesOf(whole.read('junit.xml')));
  expect(figuresOf(merger)).toEqual(figuresOf(whole));
  expect(figuresOf(merger).map(({ passed }) => passed)).toEqual([2, 1]);

  const blob = merger.read('blobs/0.json');
  merger.write({ 'blobs/0.json': blob.replace(JSON.parse(whole.artifact('matrix.json')).digest, 'another') });
  expect((await merger.vitest(['run', '--merge-reports=blobs'])).stderr).toContain('different versions of x');

  fs.rmSync(merger.path(`blobs/${ran.findIndex((trials) => trials.includes('odd-2'))}.json`));
  const incomplete = await merger.vitest(['run', '--merge-reports=blobs']);
  expect(incomplete).toMatchObject({ code: 1, stderr: expect.stringContaining('lack trials of x') });
});
