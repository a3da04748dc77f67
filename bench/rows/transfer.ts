import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import type { SemanticResult } from '../../harness/model/results.js';
import { answers, freePort } from '../../harness/system/ports.js';
import type { Figure, Row } from '../figure.js';
import { REPO, type BenchProject } from '../project.js';

const SPEC = 'specs/transfer.yaml';
const EARLIER_RELEASE = 'a2dd8df';
/** Takes the place of the recordings' `watch`, so that their steps run with no wait, note or picture of ours. */
const PLAIN_WATCH = `export * from './ours.mjs';
const step = (text, work) => work();
export function watch(currentPage) {
  const errors = [];
  currentPage().on('pageerror', (error) => errors.push(error));
  return { act: step, check: step, seen: (value) => (Promise.resolve(value).catch(() => {}), value), settled() {}, serverCaughtUp() {}, errors };
}`;

function copyExample(project: BenchProject): void {
  for (const folder of ['specs', 'validators', 'contracts', 'examples'])
    cpSync(path.join(REPO, folder), path.join(project.root, folder), { recursive: true });
  symlinkSync(path.join(REPO, 'node_modules'), path.join(project.root, 'node_modules'));
}

export const replayRow: Row = {
  name: 'replay',
  isMeasuredOnce: true,
  async measure(project): Promise<Figure[]> {
    copyExample(project);
    await project.harness(['run', SPEC]);
    const workspace = path.join(project.newestRun(), 'workspace');
    const read = (file: string): string => readFileSync(path.join(project.root, file), 'utf8');
    const grade = async (flag: string): Promise<SemanticResult> => {
      await project.harness(['validate-semantic', SPEC, '--workspace', workspace, flag]);
      return project.lastEvent('checked').validation!.semantic!;
    };

    // All of the tier from the judge's first step on, less the time in which the judge had the app.
    const { assertions: judged } = await grade('--rejudge');
    const judgingMs = judged.reduce((sum, each) => sum + Date.parse(each.endedAt) - Date.parse(each.startedAt), 0);
    const validatingMs = Date.parse(project.lastEvent('checked').at) - Date.parse(judged[0]!.startedAt) - judgingMs;

    const { assertions } = JSON.parse(read('contracts/transfer.json')) as { assertions: { id: string }[] };
    const twice = assertions.flatMap((each) => [each, { ...each, id: `${each.id}b` }]);
    project.write({ 'contracts/transfer.json': { assertions: twice } });
    const reset = (parse(read(SPEC)) as { semantic: { reset: string } }).semantic.reset.replace('{url}', '$BASE_URL');
    for (const { id } of twice) {
      const text = read(`recordings/transfer/${id.replace('b', '')}.spec.mjs`);
      const plain = `${text}\nimport { execSync } from 'node:child_process';\ntest.beforeEach(() => void execSync(${JSON.stringify(reset)}));`;
      project.write({ [`recordings/transfer/${id}.spec.mjs`]: text, [`plain/${id}.spec.mjs`]: plain });
    }
    project.write({
      'plain/ours.mjs': read('recordings/transfer/helpers.mjs'),
      'plain/helpers.mjs': PLAIN_WATCH,
      'plain/playwright.config.mjs': read('recordings/transfer/playwright.config.mjs'),
    });
    const reference = await plainReplayMs(project, workspace);
    const { durationMs: value } = await grade('--frozen');
    return [
      { work: 'Replay of 12 recordings', value, reference, unit: 'ms', target: 1 },
      {
        work: 'Validating a recording',
        value: validatingMs / judged.length,
        reference: value / twice.length,
        unit: 'ms',
        target: 2.5,
      },
    ];
  },
};

/** Takes the place of the example's library, and sends each step of a list in a call of its own. */
const STEP_BY_STEP = `import { judge as inLists } from '../scripted-judge.js';
const alone = (steps) => async ({ use }) => { for (const { do: name, ...args } of steps) await use(name, args); };
export const judge = (lists) => inLists(Object.fromEntries(Object.entries(lists).map(([id, steps]) => [id, alone(steps)])));`;

export const judgeRow: Row = {
  name: 'judge',
  isMeasuredOnce: true,
  async measure(project): Promise<Figure[]> {
    copyExample(project);
    await project.harness(['run', SPEC]);
    const workspace = path.join(project.newestRun(), 'workspace');
    const meanEffort = async (): Promise<{ calls: number; bytes: number }> => {
      await project.harness(['validate-semantic', SPEC, '--workspace', workspace, '--rejudge']);
      const { assertions } = project.lastEvent('checked').validation!.semantic!;
      const mean = (key: 'calls' | 'bytes'): number =>
        assertions.reduce((sum, { effort }) => sum + effort![key], 0) / assertions.length;
      return { calls: mean('calls'), bytes: mean('bytes') };
    };
    const inLists = await meanEffort();
    const script = readFileSync(path.join(REPO, 'examples/transfer/judge.js'), 'utf8');
    project.write({
      'examples/transfer/step-by-step.js': STEP_BY_STEP,
      'examples/transfer/judge.js': script.replace('../scripted-judge.js', './step-by-step.js'),
    });
    const alone = await meanEffort();
    return (['calls', 'bytes'] as const).map((unit) => ({
      work: `The judge's ${unit} for an assertion`,
      value: inLists[unit],
      reference: alone[unit],
      unit,
    }));
  },
};

async function plainReplayMs(project: BenchProject, cwd: string): Promise<number> {
  const port = await freePort();
  const server = spawn('npm', ['run', 'dev', '--', '--port', String(port)], { cwd, stdio: 'ignore', detached: true });
  try {
    while (!(await answers('localhost', port)) && server.exitCode === null) await sleep(20);
    const playwright = [process.execPath, path.join(REPO, 'node_modules/@playwright/test/cli.js')];
    return (await project.time([...playwright, 'test', '--config', 'plain'], { BASE_URL: `http://localhost:${port}` }))
      .ms;
  } finally {
    process.kill(-server.pid!);
  }
}

export const startRow: Row = {
  name: 'start',
  isMeasuredOnce: true,
  async measure(project): Promise<Figure[]> {
    const old = path.join(project.root, '..', 'earlier-release');
    mkdirSync(old);
    const inOld = (line: string): Promise<{ ms: number }> =>
      project.time(['/bin/sh', '-c', `cd "$OLD" && ${line}`], { OLD: old, REPO });
    await inOld(`git -C "$REPO" archive ${EARLIER_RELEASE} | tar x && node scripts/setup.js --no-browser`);
    const { ms: reference } = await inOld(`node dist/harness/cli/main.js run ${SPEC}`);
    rmSync(project.env.XDG_CACHE_HOME!, { recursive: true, force: true });
    copyExample(project);
    const value = await project.harness(['run', SPEC]);
    return [{ work: "`npm start`'s run", value, reference, unit: 'ms', target: 0.6 }];
  },
};
