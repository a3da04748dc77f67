import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Digest } from '../../harness/system/digest.js';
import { secretValues } from '../../harness/system/environment.js';
import { runProcess, shell, type ProcessOptions } from '../../harness/system/process.js';
import { Redactor } from '../../harness/system/redactor.js';
import { clip, fillPlaceholders } from '../../harness/system/text.js';
import { isAlive, Project } from '../support/project.js';

function run(project: Project, line: string, options: Partial<ProcessOptions> = {}) {
  const defaults = { redactor: new Redactor(), signal: new AbortController().signal, log: project.path('out.log') };
  return runProcess({ argv: shell(line), cwd: project.root, env: project.env, ...defaults, ...options });
}

const DETACH = `node -e "
  const child = child_process.spawn('sleep', ['300'], { detached: true, stdio: 'inherit' });
  fs.writeFileSync('detached.pid', String(child.pid));
  child.unref()"`;

test('a timeout ends the whole tree, even what detached or ignores SIGTERM', async () => {
  const project = new Project();

  const { end } = await run(project, `${DETACH}; trap '' TERM; env -i sleep 300 & echo $! > deaf.pid; wait`, {
    timeoutMs: 3000,
  });

  expect(end).toEqual({ reason: 'timeout', limitMs: 3000 });
  expect(['detached.pid', 'deaf.pid'].filter((file) => isAlive(project.read(file)))).toEqual([]);
});

test('what a finished command left running is ended, and holds nothing up', async () => {
  const project = new Project();
  expect((await run(project, DETACH)).end).toMatchObject({ reason: 'exit', exitCode: 0 });
  expect(isAlive(project.read('detached.pid'))).toBe(false);
});

test('only silence counts towards the idle limit', async () => {
  const project = new Project();
  const result = await run(project, 'for n in 1 2 3 4 5 6 7 8; do echo $n; sleep 0.25; done; sleep 300', {
    idleMs: 1500,
  });
  expect(result).toMatchObject({ end: { reason: 'idle' }, output: '1\n2\n3\n4\n5\n6\n7\n8' });
});

test('a secret is masked in the log even when it is written in two parts', async () => {
  const project = new Project();
  const redactor = new Redactor();
  redactor.add(['hunter2-hunter2']);

  await run(project, 'printf "key hunter2-"; sleep 0.2; printf "hunter2 end"', { redactor });

  expect(project.read('out.log')).toBe('key [redacted] end\n');
});

test("a compiler's errors are kept wherever they are in a long output", () => {
  const digest = new Digest();
  const noise = (from: number) => {
    for (let n = from; n < from + 20_000; n++) digest.add(`compiled error-boundary-${n}.tsx, 0 failed`);
  };
  noise(0);
  digest.add('\u001B[31msrc/a.ts(3,1): error TS2322: wrong\u001B[0m');
  digest.add("  Types of property 'x' are incompatible.");
  noise(20_000);
  digest.add('the end');

  expect(String(digest)).toMatch(/\nsrc\/a\.ts\(3,1\): error TS2322: wrong\n {2}Types of property[^]*the end$/);
  expect(String(digest).length).toBeLessThan(20_000);
});

test('a digest of whole stretches picks what a digest of single lines does', () => {
  const rare = fc.constantFrom('a.ts:1:1: error: no', 'TypeError: x', 'it failed', 'FAIL a', 'module not found');
  const stretch = fc.tuple(fc.nat(400), fc.option(rare), fc.nat(6));
  fc.assert(
    fc.property(fc.array(stretch, { minLength: 10 }), (stretches) => {
      const [byText, byLine] = [new Digest(), new Digest()];
      let number = 0;
      const noise = (length: number) => Array.from({ length }, () => (++number % 7 ? `compiled ${number}` : ''));
      for (const [before, special, after] of stretches) {
        const lines = [...noise(before), ...(special ? [`${special} ${number}`] : []), ...noise(after)];
        byText.addText(`${lines.join('\n')}\n`);
        for (const line of lines) byLine.add(line);
      }
      expect(String(byText)).toBe(String(byLine));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('clipped text never passes its size', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'grapheme', size: 'medium' }),
      fc.nat(200),
      (text, size) => Buffer.byteLength(clip(text, size)) <= size,
    ),
    { seed: 1, numRuns: 500 },
  );
});

test('a value stays text when it fills a placeholder', () => {
  expect(fillPlaceholders('{prompt} {workspace} {other}', { prompt: "$& {workspace} $'", workspace: '/w' })).toBe(
    "$& {workspace} $' /w {other}",
  );
});

test('secrets within other variables are masked, and a plain development password is not', () => {
  const redactor = new Redactor();
  redactor.add(
    secretValues({
      DB: 'postgres://me:s3cr3t-pass@db/x',
      CONFIG: '{"apiKey":"sk-123456789"}',
      DB_PASSWORD: 'postgres',
    }),
  );
  expect(redactor.redact('postgres s3cr3t-pass sk-123456789')).toBe('postgres [redacted] [redacted]');
});
