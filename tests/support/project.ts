import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { XMLParser } from 'fast-xml-parser';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';

export const REPO = path.resolve(import.meta.dirname, '../..');
const CLI = path.join(REPO, 'dist/harness/cli/main.js');
const VITEST = path.join(REPO, 'node_modules/vitest/vitest.mjs');

/** A text is written as it is; an object becomes JSON or YAML, by the file's name. */
export type Files = Record<string, string | Uint8Array | object>;

/** A user's project in a scratch folder, with the built harness installed. It is removed when the test ends. */
export class Project {
  readonly scratch = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'vh-')));
  readonly root = path.join(this.scratch, 'project');
  runs = 'runs';
  /** Built from nothing, so that no key of the developer's reaches a child. */
  readonly env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    HOME: path.join(this.scratch, 'home'),
    TMPDIR: path.join(this.scratch, 'tmp'),
    HARNESS_CHROMIUM: process.env.HARNESS_CHROMIUM,
    HARNESS_KEEP_WARM_S: '0',
    NO_COLOR: '1',
    GIT_ALLOW_PROTOCOL: 'file',
  };

  constructor(files: Files = {}) {
    onTestFinished(() => fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 }));
    for (const folder of [this.env.HOME!, this.env.TMPDIR!, this.path('node_modules')]) {
      fs.mkdirSync(folder, { recursive: true });
    }
    fs.symlinkSync(REPO, this.path('node_modules/vitest-harness'));
    for (const name of ['vitest', '@playwright']) {
      fs.symlinkSync(path.join(REPO, 'node_modules', name), this.path('node_modules', name));
    }
    this.write({
      'package.json': { type: 'module', private: true },
      'vitest.config.js': "import { harness } from 'vitest-harness';\nexport default { plugins: [harness()] };",
      'prd.md': 'Build a greeter.',
      'seed/seed.txt': 'from the seed',
      'turns/1/turn.yaml': { formatVersion: 1 },
      // A turn that changes nothing does not pass.
      ...(Object.keys(files).some((file) => file.startsWith('turns/1/')) ? {} : { 'turns/1/files/work.txt': 'done' }),
      ...files,
    });
  }

  path(...parts: string[]) {
    return path.resolve(this.root, ...parts);
  }

  write(files: Files) {
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
      const isRaw = typeof content === 'string' || content instanceof Uint8Array;
      const data = isRaw ? content : file.endsWith('.json') ? JSON.stringify(content, null, 2) : stringify(content);
      fs.writeFileSync(this.path(file), data, { mode: String(data).startsWith('#!') ? 0o755 : 0o644 });
    }
  }

  read(...parts: string[]) {
    return fs.readFileSync(this.path(...parts), 'utf8');
  }

  exists(...parts: string[]) {
    return fs.existsSync(this.path(...parts));
  }

  /** Where a file is in the copy that `validate` keeps. */
  copied(file: string) {
    const copies = path.join(this.env.HOME!, '.cache/vitest-harness/copies');
    return path.join(copies, fs.readdirSync(copies)[0]!, 'files', this.path(file));
  }

  /** The newest run's directory. */
  get runDirectory() {
    const runs = fs.readdirSync(this.path(this.runs)).filter((name) => /^\d{4}-/.test(name));
    return this.path(this.runs, runs.toSorted().at(-1)!);
  }

  /** A file of the newest run. */
  artifact(file: string) {
    return this.read(this.runDirectory, file);
  }

  /** What each `checked` event of the newest run found. */
  get validations() {
    const lines = this.artifact('events.jsonl').trim().split('\n');
    return lines
      .map((line) => JSON.parse(line))
      .flatMap(({ type, validation }) => (type === 'checked' ? [validation] : []));
  }

  get report() {
    return JSON.parse(this.artifact('reports/report.json'));
  }

  /** The newest run's outcomes, as `{ id: status }`. */
  get statuses(): Record<string, string> {
    return Object.fromEntries(this.report.checks.map(({ id, status }) => [id, status]));
  }

  get failing() {
    return Object.keys(this.statuses).filter((id) => this.statuses[id] === 'fail');
  }

  evidence(id: string): string {
    const { message, details, diagnostics = {} } = this.report.checks.find((check) => check.id === id);
    return [message, details, ...Object.values(diagnostics)].filter(Boolean).join('\n');
  }

  start(argv: string[], env: Project['env'] = {}) {
    const [file, ...args] = argv;
    const child = spawn(file, args, {
      cwd: this.root,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    onTestFinished(() => void child.kill());
    let [stdout, stderr] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (chunk) => (stdout += chunk));
    child.stderr.setEncoding('utf8').on('data', (chunk) => (stderr += chunk));
    const done = once(child, 'close').then(([code]) => ({
      code: code as number | null,
      stdout,
      stderr,
      output: stdout + stderr,
    }));
    return { child, done };
  }

  startHarness(args: string[], env?: Project['env']) {
    return this.start([process.execPath, CLI, ...args], env);
  }

  harness(args: string[], env?: Project['env']) {
    return this.startHarness(args, env).done;
  }

  run(env?: Project['env']) {
    return this.harness(['run', 'specs/x.yaml'], env);
  }

  resume(...flags: string[]) {
    return this.harness(['run', 'specs/x.yaml', '--continue', 'latest', ...flags]);
  }

  /** The subjects of the newest run's commits, oldest first. */
  async commits() {
    return (await this.git(`${this.runDirectory}/history.git`, 'log', '--reverse', '--format=%s')).split('\n');
  }

  /** Checks the folder `app`. */
  validate(env?: Project['env']) {
    return this.harness(['validate', 'specs/x.yaml', '--workspace', 'app'], env);
  }

  startVitest(args: string[], env?: Project['env']) {
    return this.start([process.execPath, VITEST, ...args], env);
  }

  vitest(args: string[], env?: Project['env']) {
    return this.startVitest(args, env).done;
  }

  /** Runs Vitest with its JUnit reporter on stdout. A case's key is its test's own name. */
  async junit(args: string[], env?: Project['env']) {
    const result = await this.vitest(['run', '--reporter=junit', ...args], env);
    const parser = new XMLParser({
      ignoreAttributes: false,
      attributeNamePrefix: '',
      isArray: (name) => name === 'testsuite' || name === 'testcase',
    });
    const suites = parser.parse(result.stdout, true).testsuites.testsuite ?? [];
    const cases: Record<string, { state: string; seconds: number; failure?: string }> = {};
    for (const { name, time, failure, skipped } of suites.flatMap((suite) => suite.testcase)) {
      const state = failure ? 'failed' : skipped === undefined ? 'passed' : 'skipped';
      cases[name.replace(/^.*? > /, '')] = { state, seconds: Number(time), failure: failure?.message };
    }
    return { ...result, cases };
  }

  async git(folder: string, ...args: string[]) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@localhost'];
    const { code, stdout, stderr } = await this.start(['git', '-C', this.path(folder), ...identity, ...args]).done;
    if (code !== 0) throw new Error(stderr);
    return stdout.trim();
  }
}

/** A spec on the default brief and seed, whose agent replays the folder `turns`. */
export function spec(keys: object = {}) {
  return {
    name: 'x',
    prd: 'prd.md',
    seed: { path: 'seed' },
    generator: { provider: 'replay', turns: 'turns' },
    ...keys,
  };
}

/** For an app with planted defects, which a second try would only find again. */
export function specWithoutRetry(keys: object = {}) {
  return spec({ retryFailures: false, ...keys });
}

/** An agent that is a shell script. The prompt is its `$1`. */
export function shellAgent(script: string, keys: object = {}) {
  return { provider: 'command', command: '/bin/sh', args: ['-c', script, 'agent'], ...keys };
}

/** A commands validator from `{ name: line }`. */
export function commands(lines: Record<string, string>, keys: object = {}) {
  return { commands: Object.entries(lines).map(([name, command]) => ({ name, command })), ...keys };
}

export function isAlive(pid: number | string) {
  try {
    process.kill(Number(pid), 0);
    // A container's first process may leave the dead unreaped.
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** `SOAK=1` repeats some tests more often than CI has time for. */
export const SOAK = process.env.SOAK === '1';
