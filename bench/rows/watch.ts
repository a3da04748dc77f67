import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { appendFileSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { appFiles, INSTALL, smokeFile } from '../app.js';
import type { Figure, Row } from '../figure.js';
import { REPO, type BenchProject } from '../project.js';

const VITEST = path.join(REPO, 'node_modules/vitest/vitest.mjs');
const SAVES = 5;
/** No person saves again sooner. */
const PAUSE_MS = 1500;

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

export const watchRow: Row = {
  name: 'watch',
  async measure(project): Promise<Figure[]> {
    project.write({
      'vitest.config.js': "import { harness } from 'vitest-harness';\nexport default { plugins: [harness()] };",
      'cold/empty.test.js': "import { test } from 'vitest';\ntest('empty', () => {});",
      'cold/vitest.config.js': 'export default {};',
      'smoke.yaml': smokeFile(1),
    });
    project.write(appFiles(), 'app');
    mkdirSync(path.join(project.root, 'node_modules'));
    symlinkSync(REPO, path.join(project.root, 'node_modules/vitest-harness'));
    symlinkSync(path.dirname(VITEST), path.join(project.root, 'node_modules/vitest'));
    const files = project.spec('files', { seed: { path: 'app' }, requiredFiles: ['src/Page0.tsx'] });
    const seed = { path: 'app', preflight: { commands: [INSTALL] } };
    const route = project.spec('route', { seed, validators: { playwright: 'smoke.yaml' } });
    return [
      { work: 'Watch: save to verdict, a static check', ...(await timeSaves(project, files)), unit: 'ms', target: 0.5 },
      { work: 'Watch: save to verdict, one route', ...(await timeSaves(project, route)), unit: 'ms', target: 1.2 },
    ];
  },
};

async function timeSaves(project: BenchProject, spec: string): Promise<Pick<Figure, 'value' | 'reference'>> {
  const child = spawn(process.execPath, [VITEST, 'watch', spec], {
    cwd: project.root,
    env: project.env,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const chunks = on(child.stdout.setEncoding('utf8'), 'data', { signal: AbortSignal.timeout(300_000) });
  const verdict = async (): Promise<void> => {
    let text = '';
    while (!/(Waiting|Watching) for file changes/.test(text)) text += (await chunks.next()).value[0];
    if (!text.includes('Waiting')) throw new Error(`The spec failed:\n${text}`);
  };
  const [saves, colds]: [number[], number[]] = [[], []];
  try {
    await verdict();
    // The first save starts the server that the clean room stopped.
    for (let save = 0; save <= SAVES; save++) {
      colds.push((await project.time([process.execPath, VITEST, 'run', '--root', 'cold'])).ms);
      await sleep(PAUSE_MS);
      const startedAt = performance.now();
      appendFileSync(path.join(project.newestRun(), 'workspace/src/Page0.tsx'), '// saved\n');
      await verdict();
      saves.push(performance.now() - startedAt);
    }
  } finally {
    child.kill();
    await once(child, 'close');
  }
  return { value: median(saves.slice(1)), reference: median(colds.slice(1)) };
}
