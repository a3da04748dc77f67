import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Project, REPO } from './support/project.js';

// Each folder holds a run as a release wrote it, with a scripted agent. None may be edited.
const RELEASED = path.join(REPO, 'tests/released');

test.each(fs.readdirSync(RELEASED))(
  'a run of format version %s opens, is promoted and is continued',
  async (version) => {
    const project = new Project();
    fs.cpSync(path.join(RELEASED, version), project.root, { recursive: true });
    await project.start([
      'sh',
      '-ec',
      'git init -q --bare -b main run/history.git; git -C run/history.git fast-import --quiet < run/history.export',
    ]).done;

    const status = JSON.parse((await project.harness(['status', 'run', '--json'])).stdout);
    expect(status).toMatchObject({ state: 'passed', cycle: 2, attempts: 2, failing: [] });
    await project.harness(['report', 'run', '--no-open']);
    expect(project.read('run/report.html')).toMatch(/Attempt 1[^]*Edits by the user[^]*\+make b[^]*by reviewer/);
    await project.harness(['promote', 'run', 'out']);
    expect(fs.readdirSync(project.path('out'))).toEqual(['a', 'b', 'mine', 'seed.txt']);

    const { code, output } = await project.harness(['run', 'specs/x.yaml', '--continue', 'run']);
    expect(code, output).toBe(0);
    expect(JSON.parse(project.read('run/reports/report.json'))).toMatchObject({ cycle: 3, attempts: 2 });
  },
);
