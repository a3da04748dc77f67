/** @module-tag slow */
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Project, REPO } from '../support/project.js';

// Each folder holds a run, a matrix and judge recordings as a release wrote them, with scripted agents and a scripted
// judge. Only the project's path was replaced, and each history exported. None may be edited.
const RELEASED = path.join(REPO, 'tests/released');
const VERSIONS = fs.readdirSync(RELEASED);

/** A project with a copy of a stored folder, in which each of `runs` has its history again. */
async function restore(folder: string, runs: string[] = []) {
  const project = new Project();
  fs.cpSync(path.join(RELEASED, folder), project.root, { recursive: true });
  const script =
    'cd "$0"; git init -q --bare -b main history.git; git -C history.git fast-import --quiet < history.export';
  for (const run of runs) expect((await project.start(['sh', '-ec', script, run]).done).code).toBe(0);
  return project;
}

test.each(VERSIONS)('a run of format version %s opens, is promoted and is continued', async (version) => {
  const project = await restore(version, ['run']);

  const status = JSON.parse((await project.harness(['status', 'run', '--json'])).stdout);
  expect(status).toMatchObject({ state: 'passed', cycle: 2, attempts: 2, failing: [] });
  await project.harness(['report', 'run', '--no-open']);
  expect(project.read('run/report.html')).toMatch(/Attempt 1[^]*Edits by the user[^]*\+make b[^]*by reviewer/);
  await project.harness(['promote', 'run', 'out']);
  expect(fs.readdirSync(project.path('out'))).toEqual(['a', 'b', 'mine', 'seed.txt']);

  const { code, output } = await project.harness(['run', 'specs/x.yaml', '--continue', 'run']);
  expect(code, output).toBe(0);
  expect(JSON.parse(project.read('run/reports/report.json'))).toMatchObject({ cycle: 3, attempts: 2 });
});

test.each(VERSIONS)('a run of format version %s that awaits approval gets it, for the same checks', async (version) => {
  const project = await restore(version, ['run']);
  const log = project.read('run/events.jsonl').replaceAll('/project/specs', project.path('specs'));
  project.write({ 'run/events.jsonl': log.slice(0, log.indexOf('\n', log.lastIndexOf('"awaiting-approval"')) + 1) });
  const spec = project.read('specs/x.yaml');
  const approve = () => project.harness(['approve', 'run']);

  project.write({ 'specs/x.yaml': JSON.stringify({ ...parse(spec), forbiddenFiles: ['other'] }) });
  expect(await approve()).toMatchObject({ code: 2, output: expect.stringContaining('new checks') });
  project.write({ 'specs/x.yaml': spec });
  const { code, output } = await approve();
  expect(code, output).toBe(0);
});

test.each(VERSIONS)(
  'a matrix of format version %s opens whole, and its aborted trial is continued',
  async (version) => {
    const project = await restore(`${version}/matrix`, ['run/right-1', 'run/wrong-1', 'run/late-1']);
    const written = JSON.parse(project.read('run/summary.json'));
    const finishedLogs = () => ['right-1', 'wrong-1'].map((trial) => project.read('run', trial, 'events.jsonl'));
    const before = finishedLogs();
    fs.rmSync(project.path('run/summary.json'));

    expect(JSON.parse((await project.harness(['status', 'run', '--json'])).stdout)).toMatchObject(written);
    await project.harness(['report', 'run/wrong-1', '--no-open']);
    expect(project.read('run/wrong-1/report.html')).toMatch(/required-file:a[^]*\+made/);
    await project.harness(['report', 'run', '--no-open']);
    expect(project.read('run/summary.html')).toMatch(/right[^]*wrong[^]*late[^]*wrong-1\/report\.html/);

    const brief = project.read('prd.md');
    project.write({ 'prd.md': `${brief}And more.` });
    expect((await project.harness(['run', 'specs/x.yaml', '--continue', 'run'])).output).toContain('another brief');
    project.write({ 'prd.md': brief });

    const { code, output } = await project.harness(['run', 'specs/x.yaml', '--continue', 'run'], { LOGGED_IN: '1' });
    expect(code, output).toBe(1);
    expect(output).toMatch(/right +1\/1[^]*wrong +0\/1[^]*late +1\/1/);
    expect(finishedLogs()).toEqual(before);
  },
);

test.each(VERSIONS)('recordings of format version %s pass on their app, and fail on a broken one', async (version) => {
  // The judge's script is not stored, so only a replay can give a verdict.
  const project = await restore(`${version}/judge`);
  const replay = () => project.harness(['validate', 'specs/x.yaml', '--workspace', 'app', '--frozen']);

  const right = await replay();
  expect(right.code, right.output).toBe(0);
  expect(project.report.semanticValidation).toMatchObject({
    judgeCalls: 0,
    assertions: ['C1', 'C2'].map((id) => ({ id, by: 'replay', passed: true })),
  });

  const server = project.read('app/server.cjs');
  project.write({
    'app/server.cjs': server.replace('count += 1', 'count += 2').replace("get('note')", "get('other')"),
  });
  expect((await replay()).code).toBe(1);
  expect(project.failing).toEqual(['semantic:C1', 'semantic:C2']);
  expect(project.evidence('semantic:C1')).toContain('Received: 2');
  expect(project.evidence('semantic:C2')).toContain('Received: "Last:"');
});
